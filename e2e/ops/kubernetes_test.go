package ops

import (
	"maps"
	"path"
	"slices"
	"testing"
	"time"

	apps "k8s.io/api/apps/v1"
	autoscaling "k8s.io/api/autoscaling/v2"
	core "k8s.io/api/core/v1"
	policy "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// manifest decodes as the API server does: an unknown, repeated or miscased field is an error.
func manifest[T any, P interface {
	*T
	GetObjectKind() schema.ObjectKind
}](t *testing.T, file string, kind schema.GroupVersionKind) *T {
	t.Helper()
	var kustomization struct{ Resources []string }
	check(t, yaml.Unmarshal([]byte(read(t, "deploy/kubernetes/kustomization.yaml")), &kustomization))
	same(t, slices.Contains(kustomization.Resources, file), true)
	source, err := yaml.YAMLToJSONStrict([]byte(read(t, "deploy/kubernetes/"+file)))
	check(t, err)
	object := P(new(T))
	faults, err := json.UnmarshalStrict(source, object)
	if err != nil || len(faults) > 0 {
		t.Fatalf("%s: %v %v", file, err, faults)
	}
	same(t, object.GetObjectKind().GroupVersionKind(), kind)
	return object
}

func TestKubernetesManifestsFitTogether(t *testing.T) {
	deployment := manifest[apps.Deployment](t, "deployment.yaml", apps.SchemeGroupVersion.WithKind("Deployment"))
	configMap := manifest[core.ConfigMap](t, "configmap.yaml", core.SchemeGroupVersion.WithKind("ConfigMap"))
	service := manifest[core.Service](t, "service.yaml", core.SchemeGroupVersion.WithKind("Service"))
	scalerKind := autoscaling.SchemeGroupVersion.WithKind("HorizontalPodAutoscaler")
	scaler := manifest[autoscaling.HorizontalPodAutoscaler](t, "autoscaler.yaml", scalerKind)
	budget := manifest[policy.PodDisruptionBudget](t, "disruption-budget.yaml", policy.SchemeGroupVersion.WithKind("PodDisruptionBudget"))

	pod := deployment.Spec.Template.Spec
	container := pod.Containers[0]
	selectors := []map[string]string{deployment.Spec.Selector.MatchLabels, service.Spec.Selector, budget.Spec.Selector.MatchLabels}
	for _, selector := range selectors {
		same(t, maps.Equal(selector, deployment.Spec.Template.Labels), true)
	}
	same(t, scaler.Spec.ScaleTargetRef.Name, deployment.Name)
	same(t, *pod.SecurityContext.RunAsNonRoot, true)
	same(t, container.Resources.Requests.Cpu().IsZero() || container.Resources.Limits.Memory().IsZero(), false)

	ports, env := map[string]int32{}, map[string]string{}
	for _, port := range container.Ports {
		ports[port.Name] = port.ContainerPort
	}
	for _, variable := range container.Env {
		env[variable.Name] = variable.Value
	}
	same(t, ports[service.Spec.Ports[0].TargetPort.StrVal], 8080)
	for probePath, probe := range map[string]*core.Probe{"/readyz": container.ReadinessProbe, "/healthz": container.LivenessProbe} {
		same(t, probe.HTTPGet.Path, probePath)
		same(t, ports[probe.HTTPGet.Port.StrVal], 8081)
	}

	drain, err := time.ParseDuration(env["LLMPROXY_SHUTDOWN_TIMEOUT"])
	check(t, err)
	same(t, *pod.TerminationGracePeriodSeconds > container.Lifecycle.PreStop.Sleep.Seconds+int64(drain.Seconds()), true)

	same(t, pod.Volumes[0].ConfigMap.Name, configMap.Name)
	same(t, container.VolumeMounts[0].MountPath, path.Dir(env["LLMPROXY_CONFIG"]))
	run(t, "", "llmproxy", "validate", "--config", write(t, "policy.yaml", configMap.Data[path.Base(env["LLMPROXY_CONFIG"])]))
}
