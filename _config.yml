title: Learning sentiment when labels are scarce
author: the osmlib maintainers
only_build_toc_files: true
bibtex_bibfiles: [references.bib]

# osmlib executes the notebooks with papermill before Jupyter Book sees them.
execute:
  execute_notebooks: "off"
  stderr_output: remove

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

html:
  favicon: _static/icon.svg

launch_buttons:
  thebe: false

sphinx:
  extra_extensions: [sphinx.ext.autodoc, osmlib.report.sphinx_extension]
  config:
    language: en
    smartquotes: false
    numfig: true
    myst_heading_anchors: 2
    nb_render_markdown_format: myst
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    html_math_renderer: mathml
    html_copy_source: false
    html_show_copyright: false
    autodoc_typehints: none
    default_role: literal
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    html_context: {default_mode: auto}
    html_theme_options:
      navbar_persistent: []
      use_download_button: false
      use_fullscreen_button: false
      home_page_in_toc: true
