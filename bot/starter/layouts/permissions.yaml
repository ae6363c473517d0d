      contents: write # push work branches and the log
      issues: write # comment, react, and open tracking issues
      pull-requests: write # open pull requests, and reply to reviews
      statuses: write # set gitbeat/plans and gitbeat/gate
      checks: read # read CI's results
      actions: write # rerun failed CI once, read its log, and see that a run has finished
