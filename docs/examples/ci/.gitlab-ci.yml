chaos:
  image: node:22
  script:
    - npm install --global ./chaos-edge-0.1.0.tgz
    - chaos-edge run --strict --junit chaos-verdict.xml -- npm test
    - chaos-edge sweep --accept chaos-accept.txt --budget 10m -- npm test
  artifacts:
    when: always
    paths: [chaos-verdict.xml, chaos-report/]
    reports:
      junit: [chaos-verdict.xml, chaos-report/junit.xml]
