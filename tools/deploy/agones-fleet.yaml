# Long-lived daemons that share one PostgreSQL. docs/deploy.md says how to use it.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: tickwire-1
spec:
  replicas: 3
  scheduling: Distributed
  # Agones deletes no server that has players. When it has too many, it labels them, and they drain.
  allocationOverflow:
    labels:
      tickwire-drain: "true"
  template:
    spec:
      ports:
        - name: default
          portPolicy: Dynamic
          containerPort: 7777
          protocol: UDP
      health:
        initialDelaySeconds: 30
        periodSeconds: 5
        failureThreshold: 3
      # The daemon sets the counts and the capacities.
      counters:
        players: { count: 0, capacity: 1024 }
        sessions: { count: 0, capacity: 256 }
      template:
        spec:
          terminationGracePeriodSeconds: 60
          containers:
            - name: tickwired
              image: registry.example/my-game:1
              args:
                - --agones
                - --game=/game/game.lua
                - --workers=2
                - --ticket-secret-file=/secrets/ticket-secret
                - --log-format=json
              env:
                - name: TICKWIRE_STORE
                  valueFrom:
                    secretKeyRef: { name: tickwire, key: store }
              volumeMounts:
                - { name: secrets, mountPath: /secrets, readOnly: true }
              resources:
                requests: { cpu: "2", memory: 1Gi }
                limits: { memory: 1Gi }
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
          volumes:
            - name: secrets
              secret: { secretName: tickwire }
