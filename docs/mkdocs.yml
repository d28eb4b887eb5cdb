# The API reference: mkdocs build --strict -f docs/mkdocs.yml, then open build/site/index.html
site_name: streambasis
docs_dir: api
site_dir: ../build/site
use_directory_urls: false
theme: {name: readthedocs, highlightjs: false} # highlight.js would come from the network
nav: [index.md, baselines.md]
markdown_extensions: [pymdownx.superfences]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [../algorithms, ../baselines]
          options:
            docstring_style: numpy
            docstring_section_style: list
            inherited_members: true
            merge_init_into_class: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
