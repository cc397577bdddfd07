package podspec

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
)

func TestAnotherPodsPackageIsNotAnImage(t *testing.T) {
	for image, refused := range map[string]bool{
		"flash:/nk0123abcd_0123456789abcdef0123_0abcde.tar": true,
		"bootflash:nk0123abcd_0123456789abcdef01234567.tar": true,
		"flash:/apps/./NK0123ABCD_0123.TAR":                 true,
		"flash:/nk_agent.tar":                               false,
	} {
		if _, err := ParseImage(&corev1.Pod{}, image, "id"); (err != nil) != refused {
			t.Errorf("%s: got %v, want refused=%v", image, err, refused)
		}
	}
}

func TestASubPathCannotBeMadeALink(t *testing.T) {
	translator := Translator{
		Device: parse[v1alpha1.CiscoDeviceSpec](t, dhcpDevice), Traits: device.AppTraits{SharedStorage: true},
		Check: func(device.AppConfig) error { return nil },
	}
	for subPaths, refused := range map[[2]string]bool{{"", "a"}: true, {".", "a"}: true, {"a/", "a/b"}: true, {"", ""}: false, {"a", "a"}: false, {"a", "ab"}: false} {
		pod := parse[corev1.Pod](t, fmt.Sprintf(`{spec: {volumes: [{name: d, emptyDir: {}}],
			initContainers: [{name: i, image: web, volumeMounts: [{name: d, mountPath: /d, subPath: %q}]}],
			containers: [{name: c, image: web, volumeMounts: [{name: d, mountPath: /d, subPath: %q}]}]}}`, subPaths[0], subPaths[1]))
		if _, problem := translator.Apps(pod, nil); (problem != nil) != refused {
			t.Errorf("%q: got %+v, want refused=%v", subPaths, problem, refused)
		}
	}
}

func TestASmallPodCannotFillMemory(t *testing.T) {
	doubled := func(times int) string {
		return "image: web, env: [{name: A, value: x}" + strings.Repeat(", {name: A, value: '$(A)$(A)'}", times) + "]"
	}
	mounts := "image: web, volumeMounts: [" + strings.Repeat("{name: v, mountPath: /v}, ", 40) + "]"
	volume := "volumes: [{name: v, configMap: {name: found, items: [" + strings.Repeat("{key: KEY, path: p}, ", 1000) + "]}}]"
	for name, c := range map[string]struct{ pod, container string }{
		"env":   {"", doubled(22)},
		"args":  {"", doubled(16) + ", args: ['" + strings.Repeat("$(A)", 32) + "']"},
		"files": {volume, mounts},
	} {
		if _, problem := translate(t, dhcpDevice, c.pod, c.container); problem == nil || !strings.Contains(problem.Message, "come to more than") {
			t.Errorf("%s: got %+v, want a refusal for its size", name, problem)
		}
	}
}

func TestAnnotationsAreNotCopiedWithoutBound(t *testing.T) {
	translator := Translator{Device: parse[v1alpha1.CiscoDeviceSpec](t, dhcpDevice), Check: func(device.AppConfig) error { return nil }}
	for field, refused := range map[string]bool{"metadata.annotations": true, "metadata.name": false} {
		pod := parse[corev1.Pod](t, `{spec: {containers: [{name: c, image: web, volumeMounts: [{name: v, mountPath: /v}]}],
			volumes: [{name: v, downwardAPI: {items: [`+strings.Repeat("{path: p, fieldRef: {fieldPath: "+field+"}}, ", 1000)+`]}}]}}`)
		pod.Annotations = map[string]string{"large": strings.Repeat("x", 250<<10)}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, problem := translator.Apps(pod, nil)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; (problem != nil) != refused || used > 10*maxFileBytes {
			t.Errorf("%s: got %+v after allocating %d MiB", field, problem, used>>20)
		}
	}
}
