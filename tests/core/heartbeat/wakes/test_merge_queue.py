def test_a_queues_commit_gets_the_status_of_its_pull_request_by_a_delivery_or_a_sweep(github):
    for number, (text, wanted, look) in enumerate(
        [("hi", "success", github.deliver), ("BROKEN", "failure", github.sweep)]
    ):
        head = github.repo.commit(
            "maintainer", f"topic{number}", {"greeting.txt": f"{text}\n"}, "Greet", start="main"
        )
        pull = github.repo.open_pull("maintainer", "Greet", "", f"topic{number}", "main")
        github.say(pull, "/beat gate")
        queued = pull.enqueue("maintainer")

        look()

        [status] = github.repo.statuses(queued)
        assert (status.context, status.state) == ("gitbeat/gate", wanted)
        assert status.description.startswith(f"On {head[:7]} of #{pull.number}: ")
