package lab

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// The hidden commands of netkubelet-lab that its background processes run.
const (
	SuperviseCommand = "supervise"
	SimulateCommand  = "simulate"
)

// supervisorName is the process that stands in for the kubelet, and is the parent of all others.
const supervisorName = "kubelet"

// findProduct looks for the netkubelet binary beside this one, then on PATH.
func findProduct() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	for _, candidate := range []string{filepath.Join(filepath.Dir(self), "netkubelet"), "netkubelet"} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("the netkubelet binary is neither beside %s nor on PATH: keep the programs of an archive together, or run \"go install ./cmd/...\" in a checkout", self)
}

// Supervise runs the cluster and the simulators until ctx ends. It inherits the folder's lock from launch.
func (d Dir) Supervise(ctx context.Context) error {
	const inheritedLock = 3
	syscall.CloseOnExec(inheritedLock)
	self, err := os.Executable()
	if err != nil {
		return err
	}
	product, err := findProduct()
	if err != nil {
		return err
	}
	tools, err := FindTools(ctx, &Progress{os.Stderr})
	if err != nil {
		return err
	}
	if err := os.Symlink(self, d.path("bin", "netkubelet-lab")); err != nil {
		return err
	}
	if err := d.linkPlugin(self); err != nil {
		return err
	}
	simulators, err := d.table().Start(simulatorName, exec.Command(self, SimulateCommand, "--dir", string(d)))
	if err != nil {
		return err
	}
	defer simulators.Stop(0)
	cluster, err := startCluster(ctx, d, tools, product)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	<-ctx.Done()
	return nil
}

// launch starts the supervisor in the background, and waits for its cluster.
func (d Dir) launch(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	lock, err := d.claim()
	if err != nil {
		return err
	}
	defer lock.Close()
	log, err := os.OpenFile(d.LogFile(supervisorName), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	command := exec.Command(self, SuperviseCommand, "--dir", string(d))
	command.Dir, command.Stdout, command.Stderr, command.ExtraFiles = string(d), log, log, []*os.File{lock}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := command.Start(); err != nil {
		return err
	}
	if err := d.table().Record(supervisorName, command.Process.Pid); err != nil {
		return errors.Join(err, command.Process.Kill())
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		_ = command.Wait()
		cancel(errors.New(d.LogTail(supervisorName, 15)))
	}()
	if awaitFiles(ctx, d.Kubeconfig(), d.controlFile()) != nil {
		return context.Cause(ctx)
	}
	return nil
}

func awaitFiles(ctx context.Context, paths ...string) error {
	return wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, func(context.Context) (bool, error) {
		for _, path := range paths {
			if info, _ := os.Stat(path); info == nil || info.Size() == 0 {
				return false, nil
			}
		}
		return true, nil
	})
}

// RunAlone runs the simulators without a cluster until ctx ends. It calls started once they take requests.
func (d Dir) RunAlone(ctx context.Context, started func() error) error {
	lock, err := d.claim()
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := d.table().Record(simulatorName, os.Getpid()); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	served := make(chan error, 1)
	go func() {
		defer cancel()
		served <- d.RunSimulators(ctx)
	}()
	if awaitFiles(ctx, d.controlFile()) == nil {
		if err := started(); err != nil {
			return err
		}
	}
	return <-served
}

// Down stops all that runs in the folder, and removes the cluster's data. The logs stay.
func (d Dir) Down(ctx context.Context) error {
	if _, err := os.Stat(d.lockPath()); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		running := d.Processes()
		owner, supervised := running[supervisorName]
		if !supervised {
			owner = running[simulatorName]
		}
		if owner > 0 {
			_ = syscall.Kill(owner, signal) // whether it worked shows below
		}
		err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 15*time.Second, true, func(context.Context) (bool, error) { return !d.InUse(), nil })
		if err == nil {
			return errors.Join(os.RemoveAll(d.path("state")), os.RemoveAll(d.Kubeconfig()))
		}
	}
	return fmt.Errorf("the lab in %s did not stop: \"netkubelet-lab ps\" lists its processes", d)
}

// linkPlugin puts kubectl-nk beside kubectl, also under the name by which kubectl asks it for completions, if it lies beside the program.
func (d Dir) linkPlugin(program string) error {
	plugin := filepath.Join(filepath.Dir(program), "kubectl-nk")
	if _, err := os.Stat(plugin); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return errors.Join(os.Symlink(plugin, d.path("bin", "kubectl-nk")), os.Symlink(plugin, d.path("bin", "kubectl_complete-nk")))
}
