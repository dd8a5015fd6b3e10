# Fails a pull request that takes more cycles than its base. Both are built and estimated in one
# job, so they share a compiler and libraries, and no baseline is stored.
#
# Copy this to .github/workflows/, edit `env`, and set two variables in the repository's settings:
# TAKT_REPOSITORY, the address from which git can fetch takt, and TAKT_REF, a tag or commit of it.
name: takt
on: pull_request
permissions:
  contents: read

# Every step sees these, and so does `make`: a plain name such as BUILD would override a Makefile's.
env:
  GATE_BUILD: make
  GATE_BENCHMARK: ./benchmark
  GATE_LIMIT: cycles=2%

jobs:
  gate:
    runs-on: ubuntu-latest
    container: debian:13
    defaults:
      run:
        shell: bash
    steps:
      - name: Install takt
        env:
          TAKT_REPOSITORY: ${{ vars.TAKT_REPOSITORY }}
          TAKT_REF: ${{ vars.TAKT_REF }}
        run: |
          : "${TAKT_REPOSITORY:?set this repository variable}" "${TAKT_REF:?set this repository variable}"
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates git make
          git clone -- "$TAKT_REPOSITORY" /opt/takt
          git -C /opt/takt checkout "$TAKT_REF"
          make -C /opt/takt tracer install

      # This is the pull request merged into its base, which is the first parent.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2

      - name: Estimate base and head
        run: |
          git config --global --add safe.directory "$PWD"
          head=$(git rev-parse HEAD)
          estimate() {
            git checkout --quiet --force "$2"
            git clean --quiet -dfx
            bash -c "$GATE_BUILD"
            eval "takt run --hermetic -o \"\$RUNNER_TEMP/$1.profile\" -- $GATE_BENCHMARK"
          }
          estimate base "$head^1"
          estimate head "$head"

      - name: Compare
        run: |
          cd "$RUNNER_TEMP"
          takt diff --limit "$GATE_LIMIT" --format markdown base.profile head.profile |
            tee --append "$GITHUB_STEP_SUMMARY"
