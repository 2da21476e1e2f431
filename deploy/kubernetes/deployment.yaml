apiVersion: apps/v1
kind: Deployment
metadata:
  name: llmproxy
spec:
  # No replicas here: the autoscaler owns that number.
  selector:
    matchLabels: {app.kubernetes.io/name: llmproxy}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: llmproxy}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8081"
    spec:
      # Above the preStop sleep plus LLMPROXY_SHUTDOWN_TIMEOUT.
      terminationGracePeriodSeconds: 320
      automountServiceAccountToken: false
      # A Service called llmproxy would otherwise set LLMPROXY_PORT and the like.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: llmproxy}
      containers:
        - name: llmproxy
          image: llmproxy
          env:
            - {name: LLMPROXY_CONFIG, value: /etc/llmproxy/policy.yaml}
            - {name: LLMPROXY_SHUTDOWN_TIMEOUT, value: 300s}
            - {name: GOMEMLIMIT, value: 900MiB}
            # Without this Secret the console is off.
            - name: LLMPROXY_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: {name: llmproxy, key: admin-token, optional: true}
          ports:
            - {name: http, containerPort: 8080}
            - {name: admin, containerPort: 8081}
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # Keeps accepting until every node has dropped the pod from the Service.
            preStop:
              sleep: {seconds: 10}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            # The second GiB is for two PDFs that drive their readers to the memory limit.
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            # No subPath: such a mount never sees a change.
            - {name: policy, mountPath: /etc/llmproxy, readOnly: true}
      volumes:
        - name: policy
          configMap: {name: llmproxy}
