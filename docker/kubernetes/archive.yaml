# Keeps every record. The secret holds AWS_* variables, unless the pod has a role. See docs/guide/archive.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tally-archive
spec:
  selector:
    matchLabels: {app: tally-archive}
  template:
    metadata:
      labels: {app: tally-archive}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: archive
          image: tally:0.3.0
          args: [archive, "s3://my-bucket/tally", --metrics]
          envFrom:
            - configMapRef: {name: tally}
            - secretRef: {name: tally}
          ports:
            - {name: http, containerPort: 8080}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        # Each partition's next file grows here, up to --roll-size.
        - {name: tmp, emptyDir: {}}
