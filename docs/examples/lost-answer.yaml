target: demo
routes:
  "POST /orders":
    - name: lose the first answer
      when: { first: 1 }
      dropConnection: { phase: response }
