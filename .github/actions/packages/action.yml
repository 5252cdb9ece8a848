name: Packages
description: Packs the binary for this machine into target/packages, then installs each package and calls an API with it

inputs:
  folder:
    description: The folder that holds the binary
    required: true

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v5
      with:
        python-version: "3.11"
    - uses: actions/setup-node@v4
      with:
        node-version: 24
    - shell: bash
      env:
        BINARY: ${{ inputs.folder }}/apilens${{ runner.os == 'Windows' && '.exe' || '' }}
      run: |
        python -m pip install --requirement packaging/requirements.txt
        npm install --global --ignore-scripts @anthropic-ai/mcpb@2.1.2
        python packaging/try_binary.py "$GITHUB_WORKSPACE/$BINARY"
        python packaging/pack.py "$BINARY" "$(rustc --print host-tuple)" target/packages
        python packaging/try_packages.py target/packages
