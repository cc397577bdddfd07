package podspec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/netkubelet/netkubelet/pkg/device"
)

// Build is what is put into a registry image to make an app's package.
type Build struct {
	Command, Args []string
	WorkingDir    string
	Files         []File
	// KeepOutput leaves the app's output where it is, instead of sending it to the log folder.
	KeepOutput bool
	// Private says that it holds a Secret's value, so the package is neither shared nor kept.
	Private bool `json:"-"`
}

// AnnotationCaptureOutput with the value "false" sets Build.KeepOutput.
const AnnotationCaptureOutput = "cisco.vk/capture-output"

// IsZero reports whether the Pod changes nothing of the image.
func (b Build) IsZero() bool {
	return len(b.Command)+len(b.Args)+len(b.Files) == 0 && b.WorkingDir == ""
}

// File is a file or directory at an absolute path in the container.
type File struct {
	Path, Content string
	Mode          int32
	Directory     bool
}

// mountVolumes turns a container's volumes into files of its package, and directories that the device mounts.
func (t Translator) mountVolumes(pod *corev1.Pod, container *corev1.Container, inputs Inputs, app *App) error {
	for _, mount := range container.VolumeMounts {
		index := slices.IndexFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.Name == mount.Name })
		if isTokenMount(mount) || index < 0 {
			continue
		}
		volume, at := pod.Spec.Volumes[index], path.Clean("/"+mount.MountPath)
		switch {
		case volume.EmptyDir != nil && t.Traits.SharedStorage && mountedAbove(pod, mount):
			return fmt.Errorf("volume %s: subPath %q lies inside another mount of the volume, where a container could make it a link to the device's own files; mount the volume without subPath", volume.Name, mount.SubPath)
		case volume.EmptyDir != nil && t.Traits.SharedStorage:
			app.Config.Mounts = append(app.Config.Mounts, device.AppMount{
				Source: path.Join(t.Owner.DataDirectory(pod.UID), volume.Name, mount.SubPath), Path: at, ReadOnly: mount.ReadOnly,
			})
		case volume.EmptyDir != nil && mountedBy(pod, volume.Name) > 1:
			return fmt.Errorf("volume %s: this platform has no storage that containers can share; mount it in only one", volume.Name)
		case volume.EmptyDir != nil:
			app.Build.Files = append(app.Build.Files, File{Path: at, Mode: 0o777, Directory: true})
		default:
			files, err := t.volumeFiles(pod, container, volume, inputs, &app.Build)
			if err != nil {
				return fmt.Errorf("volume %s: %w", volume.Name, err)
			}
			if app.Build.Files = append(app.Build.Files, placed(files, at, mount.SubPath)...); tooLarge(app.Build.Files) {
				return errFilesTooLarge
			}
		}
	}
	// A mount inside another must come after it.
	slices.SortStableFunc(app.Build.Files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	return nil
}

const maxFileBytes = 16 << 20

var errFilesTooLarge = errors.New("the container's ConfigMap, Secret and downward API files come to more than 16 MiB; put large files in the image")

// tooLarge bounds the layer of files, which is built in memory.
func tooLarge(files []File) bool {
	const tarHeader = 512
	size := 0
	for _, file := range files {
		size += tarHeader + len(file.Path) + len(file.Content)
	}
	return size > maxFileBytes
}

// mountedAbove reports whether the Pod can write to a directory that holds a mount's subPath.
// The device's runtime follows links in the source of a mount.
func mountedAbove(pod *corev1.Pod, mount corev1.VolumeMount) bool {
	directory := func(m corev1.VolumeMount) string { return strings.TrimSuffix(path.Clean("/"+m.SubPath), "/") }
	return slices.ContainsFunc(Containers(pod), func(container corev1.Container) bool {
		return slices.ContainsFunc(container.VolumeMounts, func(other corev1.VolumeMount) bool {
			return other.Name == mount.Name && strings.HasPrefix(directory(mount), directory(other)+"/")
		})
	})
}

func mountedBy(pod *corev1.Pod, volume string) (count int) {
	for _, container := range Containers(pod) {
		if slices.ContainsFunc(container.VolumeMounts, func(mount corev1.VolumeMount) bool { return mount.Name == volume }) {
			count++
		}
	}
	return count
}

// placed moves a volume's files, or those below subPath, to the mount path.
func placed(files []File, at, subPath string) []File {
	root, result := path.Clean("/"+subPath), []File{{Path: at, Mode: 0o755, Directory: true}}
	for _, file := range files {
		file.Path = path.Clean("/" + file.Path)
		if file.Path == root {
			file.Path = at
			return []File{file}
		}
		if rest, below := strings.CutPrefix(file.Path, strings.TrimSuffix(root, "/")+"/"); below {
			file.Path = path.Join(at, rest)
			result = append(result, file)
		}
	}
	return result
}

func (t Translator) volumeFiles(pod *corev1.Pod, container *corev1.Container, volume corev1.Volume, inputs Inputs, build *Build) ([]File, error) {
	var sources []corev1.VolumeProjection
	var mode *int32
	switch {
	case volume.ConfigMap != nil:
		v := volume.ConfigMap
		sources, mode = []corev1.VolumeProjection{{ConfigMap: &corev1.ConfigMapProjection{LocalObjectReference: v.LocalObjectReference, Items: v.Items, Optional: v.Optional}}}, v.DefaultMode
	case volume.Secret != nil:
		v := volume.Secret
		sources, mode = []corev1.VolumeProjection{{Secret: &corev1.SecretProjection{LocalObjectReference: corev1.LocalObjectReference{Name: v.SecretName}, Items: v.Items, Optional: v.Optional}}}, v.DefaultMode
	case volume.DownwardAPI != nil:
		sources, mode = []corev1.VolumeProjection{{DownwardAPI: &corev1.DownwardAPIProjection{Items: volume.DownwardAPI.Items}}}, volume.DownwardAPI.DefaultMode
	case volume.Projected != nil:
		sources, mode = volume.Projected.Sources, volume.Projected.DefaultMode
	}
	mode = cmp.Or(mode, new(int32(0o644)))
	var files []File
	for _, source := range sources {
		var found []File
		var err error
		switch {
		case source.ConfigMap != nil:
			found, err = keyFiles(inputs, KindConfigMapFiles, source.ConfigMap.Name, source.ConfigMap.Items, source.ConfigMap.Optional, mode)
		case source.Secret != nil:
			build.Private = true
			found, err = keyFiles(inputs, KindSecret, source.Secret.Name, source.Secret.Items, source.Secret.Optional, mode)
		case source.DownwardAPI != nil:
			found, err = t.fieldFiles(pod, container, source.DownwardAPI.Items, mode)
		default:
			err = errors.New("only configMap, secret and downwardAPI can be projected; a token could not be renewed on the device")
		}
		if err != nil {
			return nil, err
		}
		if files = append(files, found...); tooLarge(files) {
			return nil, errFilesTooLarge
		}
	}
	return files, nil
}

// fieldFiles stops at the limit, since each item can make another copy of all the Pod's annotations.
func (t Translator) fieldFiles(pod *corev1.Pod, container *corev1.Container, items []corev1.DownwardAPIVolumeFile, mode *int32) (files []File, _ error) {
	left := allowance(maxFileBytes)
	for _, item := range items {
		value, _, err := t.valueFrom(pod, container, &corev1.EnvVarSource{FieldRef: item.FieldRef, ResourceFieldRef: item.ResourceFieldRef}, nil)
		if err != nil {
			return nil, err
		}
		if !left.take(value) {
			return nil, errFilesTooLarge
		}
		files = append(files, File{Path: item.Path, Content: value, Mode: *cmp.Or(item.Mode, mode)})
	}
	return files, nil
}

func keyFiles(inputs Inputs, kind, name string, items []corev1.KeyToPath, optional *bool, mode *int32) (files []File, err error) {
	data, err := read(inputs, kind, name, optional)
	if len(items) == 0 {
		for _, key := range slices.Sorted(maps.Keys(data)) {
			items = append(items, corev1.KeyToPath{Key: key, Path: key})
		}
	}
	for _, item := range items {
		value, found, keyErr := readKey(inputs, kind, name, item.Key, optional)
		if err = cmp.Or(err, keyErr); found {
			files = append(files, File{Path: item.Path, Content: value, Mode: *cmp.Or(item.Mode, mode)})
		}
	}
	return files, err
}
