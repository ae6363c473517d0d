"""The one reader of GitHub's workflows: what starts each, its jobs, and the lines that they run."""
