# Workers for a Kafka and a Redis that exist already. See docs/guide/deployment.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: tally
data:
  TALLY_KAFKA: kafka.default.svc:9092
  TALLY_TOPIC: events
  TALLY_REDIS: redis://redis.default.svc:6379
  TALLY_HTTP: 0.0.0.0:8080
  TALLY_LOG_FORMAT: json
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tally-worker
spec:
  # No replicas here: autoscaling.yaml sets them.
  selector:
    matchLabels: {app: tally-worker}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels: {app: tally-worker}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      # A service named kafka or tally would otherwise add variables of its own.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: tally:0.3.0
          args: [run]
          envFrom:
            - configMapRef: {name: tally}
            - secretRef: {name: tally}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /health/live, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /health/live, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /health/ready, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            # Kafka's compression libraries unpack themselves here.
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: tally
spec:
  selector: {app: tally-worker}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tally-worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: tally-worker}
