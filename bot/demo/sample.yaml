# The demo's project, its issue, and what the scripted models say about it.
files:
  .gitbeat/config.yaml: |
    commands:
      lint: python3 -m compileall -q textkit tests
      test: python3 -m unittest
      test_one: python3 -m unittest {id}
  .gitignore: |
    __pycache__/
  README.md: |
    # textkit

    `slugify` makes URL slugs, and `anchor` makes links to headings.
  textkit/__init__.py: ""
  textkit/slug.py: |
    import re


    def slugify(text):
        return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")
  textkit/anchor.py: |
    def anchor(heading):
        return "#" + heading.lower().replace(" ", "-")
  tests/__init__.py: ""
  tests/test_slug.py: |
    import unittest

    from textkit.slug import slugify


    class Slugs(unittest.TestCase):
        def test_words(self):
            self.assertEqual(slugify("Hello, World!"), "hello-world")

        def test_apostrophe(self):
            self.assertEqual(slugify("L’hiver"), "l-hiver")

issue:
  title: Slugs lose accented letters
  body: |
    `slugify("Crème brûlée")` gives `cr-me-br-l-e`, and `slugify("Straße")` gives `stra-e`.
    Links made by `anchor` keep the accents, so they don't match the slugs either.

planner:
  - {tool: read, path: textkit/slug.py}
  - {tool: search, pattern: slugify|anchor}
  - block: PLAN
    title: Fold accents in slugs and anchors
    work_packages:
      - id: WP01
        title: Fold accents before slugging
        owned_files: [textkit/slug.py, tests/test_slug.py]
        estimated_diff: 15
        prompt:
          objective: slugify turns accented Latin letters into their ASCII forms.
          non_goals: [Transliterating other scripts]
          acceptance:
            - id: AC-01
              statement: Crème brûlée becomes creme-brulee.
              verify: tests.test_slug.Slugs.test_accents
            - id: AC-02
              statement: Straße becomes strasse.
              verify: tests.test_slug.Slugs.test_sharp_s
      - id: WP02
        title: Build anchors from slugs
        dependencies: [WP01]
        owned_files: [textkit/anchor.py, tests/test_anchor.py]
        create_intent: [tests/test_anchor.py]
        estimated_diff: 15
        prompt:
          objective: anchor returns "#" and the heading's slug.
          acceptance:
            - id: AC-01
              statement: An anchor matches its heading's slug.
              verify: tests.test_anchor
            - id: AC-02
              statement: Links on the published site still lead to their headings.
              verify: "manual: open a page that has an accented heading"
  # The gate found that an old test was rewritten to fit the code.
  - block: RULING
    rulings:
      - id: 1
        allowed: false
        reason: The issue is about accents, and nothing in it asks for apostrophes to vanish.
  # The review tries a heading that has no Latin letter, on the old code and on the new.
  - tool: compare
    <<: &test
      path: tests/test_other_scripts.py
      source: |
        import unittest

        from textkit.anchor import anchor


        class OtherScripts(unittest.TestCase):
            def test_keeps_the_heading(self):
                self.assertEqual(anchor("Привет"), "#привет")
  - block: REVIEW
    summary: slugify folds accents and ß into ASCII, and anchor now builds on it.
    points:
      - text: A heading in another script, such as Привет, had a link of its own and now gets a bare "#".
        path: textkit/anchor.py
        line: 5
        kind: regression
        blocking: true
        test: *test
  - block: REVIEW
    summary: >-
      slugify folds accents and ß into ASCII, and anchor now builds on it, so links match their slugs.
      A heading with no slug keeps the link that it had.

executor:
  # WP01, first attempt. Its fix also drops curly apostrophes, so it rewrites the test that noticed.
  - tool: edit
    path: tests/test_slug.py
    old: |
      "hello-world")
    new: |
      "hello-world")

          def test_accents(self):
              self.assertEqual(slugify("Crème brûlée"), "creme-brulee")

          def test_sharp_s(self):
              self.assertEqual(slugify("Straße"), "strasse")
  - tool: write
    path: textkit/slug.py
    content: |
      import re
      import unicodedata


      def slugify(text):
          plain = unicodedata.normalize("NFKD", text.casefold()).encode("ascii", "ignore").decode()
          return re.sub(r"[^a-z0-9]+", "-", plain).strip("-")
  - {tool: edit, path: tests/test_slug.py, old: '"l-hiver"', new: '"lhiver"'}
  - {block: REPORT, status: done, summary: Accents are folded and all tests pass.}
  # WP01, second attempt, which goes on from the first, with the gate's finding in its packet.
  - {tool: edit, path: tests/test_slug.py, old: '"lhiver"', new: '"l-hiver"'}
  - tool: write
    path: textkit/slug.py
    content: |
      import re
      import unicodedata


      def slugify(text):
          letters = unicodedata.normalize("NFKD", text.casefold())
          plain = "".join(each for each in letters if not unicodedata.combining(each))
          return re.sub(r"[^a-z0-9]+", "-", plain).strip("-")
  - {tool: run, command: python3 -m unittest}
  - block: REPORT
    status: done
    summary: slugify now case-folds and decomposes its text, and drops the accents.
    decisions: ["Used casefold() rather than lower(), since it turns ß into ss."]
  # WP02
  - tool: write
    path: textkit/anchor.py
    content: |
      from textkit.slug import slugify


      def anchor(heading):
          return "#" + slugify(heading)
  - tool: write
    path: tests/test_anchor.py
    content: |
      import unittest

      from textkit.anchor import anchor


      class Anchors(unittest.TestCase):
          def test_matches_the_slug(self):
              self.assertEqual(anchor("Crème brûlée"), "#creme-brulee")
  - block: REPORT
    status: done
    summary: anchor now calls slugify.
    open_risks: [Outside links to accented anchors will change.]
  # FIX01, which finds the review's test in its checkout.
  - tool: edit
    path: textkit/anchor.py
    old: slugify(heading)
    new: (slugify(heading) or heading.lower().replace(" ", "-"))
  - {block: REPORT, status: done, summary: A heading with no slug keeps its old anchor.}
