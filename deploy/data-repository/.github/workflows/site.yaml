name: Verify and deploy

on:
  push:
    branches: [main]
  # So that stale data fails here, where people look.
  schedule:
    - cron: "17 15 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: pages

jobs:
  verify:
    runs-on: ubuntu-latest
    env:
      IMAGE: ${{ vars.DAYBOOK_IMAGE }}
      GATE_KEY: ${{ vars.DAYBOOK_GATE_KEY }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Verify the data, its signature and its age
        run: |
          printf '%s\n' "$GATE_KEY" >"$RUNNER_TEMP/gate-key.pem"
          docker run --rm --network none --read-only --cap-drop ALL \
            --volume "$PWD:/data:ro" --volume "$RUNNER_TEMP/gate-key.pem:/gate-key.pem:ro" \
            "$IMAGE" verify /data --gate-key /gate-key.pem --require-live --max-age 36h
      - name: Build the site
        run: |
          mkdir "$RUNNER_TEMP/out"
          options=()
          if [ -f site.yaml ]; then options=(--appearance /data/site.yaml); fi
          docker run --rm --network none --read-only --cap-drop ALL --user "$(id -u)" \
            --volume "$PWD:/data:ro" --volume "$RUNNER_TEMP/out:/out" \
            "$IMAGE" site /data --out /out/site "${options[@]}"
      - uses: actions/upload-pages-artifact@v3
        with:
          path: ${{ runner.temp }}/out/site

  deploy:
    needs: verify
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
