title: Natural Scene Statistics and Ideal Observers
author: the natstat-core authors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [.venv, _site, _build, .natstat-cache, my-notebooks, .pytest_cache, "**.ipynb_checkpoints"]

# For `jupyter-book build .`. `natstat build` runs the chapters itself, and turns this off.
execute:
  execute_notebooks: force
  timeout: 1800

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath, smartquotes]

html:
  favicon: book/_static/favicon.svg

sphinx:
  config:
    # Jupyter Book's list without Thebe, and with a local MathJax:
    # the site makes no outside request.
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_external_toc
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_togglebutton
      - sphinx_multitoc_numbering
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx.ext.mathjax
      - sphinx-mathjax-offline
      - sphinxcontrib.bibtex
      - natstat_core.publish.citations
      - natstat_core.publish.search
      - natstat_core.publish.typesetting
    bibtex_bibfiles: [book/references.bib]
    bibtex_default_style: plain
    bibtex_reference_style: round
    autodoc_default_options: {members: true}
    autodoc_member_order: bysource
    autodoc_preserve_defaults: true
    autodoc_typehints: none
    add_module_names: false
    napoleon_attr_annotations: false
    napoleon_custom_sections: [[Attributes, params_style]]
    toc_object_entries_show_parents: hide
    html_use_index: false
    html_domain_indices: false
    html_context: {default_mode: auto}
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_js_files: [book.js]
    myst_heading_anchors: 2
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    # Widgets are published as plain HTML, and need none of these scripts from other hosts.
    nb_ipywidgets_js: {}
    nb_execution_raise_on_error: true
