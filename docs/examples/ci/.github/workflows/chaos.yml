name: chaos
on: [push, pull_request]
jobs:
  chaos:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 22 }
      - run: npm install --global ./chaos-edge-0.1.0.tgz
      - run: chaos-edge run --strict --junit chaos-verdict.xml -- npm test
      - run: chaos-edge sweep --accept chaos-accept.txt --budget 10m -- npm test
        if: ${{ !cancelled() }}
      - run: cat chaos-report/summary.md >> "$GITHUB_STEP_SUMMARY"
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: chaos
          path: |
            chaos-verdict.xml
            chaos-report/
