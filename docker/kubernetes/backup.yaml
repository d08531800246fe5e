# A backup twice a day. The secret holds AWS_* variables, unless the pod has a role. See docs/guide/backup.md.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: tally-backup
spec:
  schedule: "17 3,15 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      activeDeadlineSeconds: 21600
      template:
        spec:
          restartPolicy: OnFailure
          enableServiceLinks: false
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: backup
              image: tally:0.3.0
              args: [backup, "s3://my-bucket/tally"]
              envFrom:
                - configMapRef: {name: tally}
                - secretRef: {name: tally}
              resources:
                requests: {cpu: 500m, memory: 1Gi}
                limits: {memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
