commands:
  test: python3 -m unittest
  test_one: python3 -m unittest {id}
  test_report: reports/*.xml
gate_pulls: true
review: always
untested_seconds: 30
