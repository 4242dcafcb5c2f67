site_name: fastroc
site_description: Exact ROC curves, AUC and model comparisons, on columns and files of any size
strict: true
use_directory_urls: false  # so that the built site can be read from a folder
exclude_docs: "*.py"

theme:
  name: material
  font: false  # web fonts would be fetched from a third party
  features: [content.code.copy, navigation.sections, navigation.footer]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_options: {warn_missing_types: false}
            docstring_section_style: list
            extensions: [docs/reference/runtime_help.py]
            filters: ["!^_"]
            inherited_members: true
            members_order: source
            merge_init_into_class: false
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false

nav:
  - Home: index.md
  - Guide: guide.md
  - Choosing rows and columns: selecting.md
  - Check a release:
      - Slices and tests: evaluate.md
      - Classes, tasks, lists and money: kinds.md
      - The gate: gate.md
      - Find the slices that got worse: search.md
      - Gaps and fairness: gaps.md
  - Choose a threshold:
      - Measures and thresholds: measures.md
      - The interactive report: report.md
      - Plots: plots.md
  - Score a huge file:
      - Files and streams: files.md
      - Summaries and memory: summaries.md
      - Dask and Spark: clusters.md
  - Compare many models:
      - Leaderboards: ranking.md
      - Intervals, tests and power: uncertainty.md
      - Many AUCs at once: many-aucs.md
  - Watch a model over time:
      - Monitoring: monitor.md
      - Drift: drift.md
  - With other tools:
      - Command line: command-line.md
      - The scikit-learn mirror: scikit-learn.md
      - PyTorch and Lightning: torch.md
      - Scorers and boosting: hooks.md
      - Polars, DuckDB, MLflow and others: recipes.md
      - From R: from-r.md
  - API reference:
      - Overview: reference/index.md
      - Functions: reference/functions.md
      - Roc: reference/roc.md
      - Other results: reference/results.md
      - For other libraries: reference/other-libraries.md
  - The project:
      - Performance: performance.md
      - For library authors: library-authors.md
      - Architecture: architecture.md
      - Development: development.md
