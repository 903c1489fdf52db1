# conda env create -f environment.yml, from the root of a checkout
name: natstat
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12  # one version, or Binder would start from an older one
  - anywidget>=0.9
  - av>=15
  - hypothesis
  - imagecodecs>=2024.1
  - ipykernel>=6.29
  - ipywidgets>=8.1
  - jupyterlab
  - lazy-loader>=0.4
  - matplotlib-base>=3.9
  - numba>=0.62,<0.69
  - numpy>=2.2
  - pandas>=2.2
  - pillow>=11.3
  - pip
  - pooch>=1.8
  - psutil>=5.9
  - pybtex>=0.24
  - pypdf>=5
  - pytest
  - pytest-xdist
  - pyyaml>=6
  - scikit-image>=0.25
  - scikit-learn>=1.5
  - scipy>=1.14
  - tifffile>=2024.8
  - tqdm>=4.66
  - typer>=0.19
  - pip:
      # With papermill, Jupyter Book, its pinned themes and MathJax, as pyproject.toml has them.
      - -e .
      - distributed
      - pycircstat2
