# yaml-language-server: $schema=../../schemas/plan.schema.json
title: Fix add
work_packages:
  - id: WP01
    title: Fix add
    owned_files:
      - calc.py
      - tests
    changes_tests:
      - tests/test_calc.py::Calc::test_zero
    prompt:
      objective: add adds.
      acceptance:
        - id: AC-01
          statement: 2 + 3 is 5.
          verify: tests.test_calc.Calc.test_add
        - id: AC-02
          statement: Zero stays.
          verify: tests.test_calc.Calc.test_zero
          holds_already: true
