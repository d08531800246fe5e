# Collectors, each with a disk that outlives its pod. Add TALLY_ORIGIN for browsers. See docs/guide/collector.md.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: tally-collector
spec:
  replicas: 2
  serviceName: tally-collector
  # One with a full spool must not keep the others from starting.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: tally-collector}
  template:
    metadata:
      labels: {app: tally-collector}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: collector
          image: tally:0.3.0
          args: [collect, --spool, /data]
          envFrom:
            - configMapRef: {name: tally}
            - secretRef: {name: tally}
          ports:
            - {name: http, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /health/live, port: http}
            initialDelaySeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /health/ready, port: http}
            periodSeconds: 2
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: spool, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: spool}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: tally-collector
spec:
  selector: {app: tally-collector}
  ports:
    - {name: http, port: 8080, targetPort: http}
