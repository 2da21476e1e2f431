# kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - configmap.yaml
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
images:
  # Build the Dockerfile, push the image, and name it here.
  - name: llmproxy
    newName: registry.example.com/llmproxy
    newTag: 0.1.0
