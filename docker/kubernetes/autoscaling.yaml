# Scales the workers on lag. Needs KEDA, and a Prometheus that scrapes the pods.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: tally-worker
spec:
  scaleTargetRef: {name: tally-worker}
  # Workers report the lag, so one must stay. More than the topics have partitions would idle.
  minReplicaCount: 1
  maxReplicaCount: 12
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: {stabilizationWindowSeconds: 600}
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus.monitoring.svc:9090
        # Only the lag of workers that are their own bottleneck, so that an outage of Redis adds none.
        query: >-
          sum(sum by (instance) (tally_lag_records{store="tally"})
          * on (instance) tally_bottleneck{store="tally", cause="worker"})
        # Records of lag for each worker.
        threshold: "5000000"
