name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
      - uses: actions/cache@v4
        with:
          path: ${{ runner.temp }}/cache
          key: ci-${{ github.sha }}
          restore-keys: ci-
      # Privileged, since the labs make their own namespaces.
      - name: Run .ci/run on Debian 12
        run: |
          mkdir -p "$RUNNER_TEMP/cache"
          docker run --rm --init --privileged --env CI=true --workdir /daybook \
            --volume "$PWD:/checkout:ro" --volume "$RUNNER_TEMP/cache:/root/.cache" \
            --volume "$RUNNER_TEMP/bin/micromamba:/usr/local/bin/micromamba:ro" \
            debian:bookworm sh -c 'cp -r /checkout/. . && bash .ci/run'
          sudo chown -R "$(id -u)" "$RUNNER_TEMP/cache"

  images:
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v4
      - name: Build both images
        run: |
          docker build --target privacy-gate --tag daybook-privacy-gate .
          docker build --tag daybook .
      - name: Push them, for a release
        if: startsWith(github.ref, 'refs/tags/v')
        env:
          TOKEN: ${{ secrets.GITHUB_TOKEN }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          for image in daybook daybook-privacy-gate; do
            name=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/$image:${GITHUB_REF_NAME#v}
            docker tag "$image" "$name"
            docker push "$name"
          done
