package virtualnode

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/virtual-kubelet/virtual-kubelet/node"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"

	"github.com/netkubelet/netkubelet/pkg/internal/kube"
)

const (
	retryInterval  = time.Second
	statusInterval = 5 * time.Minute
	// After a silence this long, Kubernetes may have marked the Node's conditions Unknown.
	silenceLimit = 35 * time.Second
)

// Node publishes reports on a Node that the manager created.
type Node struct {
	api  kubernetes.Interface
	name string
	// uid is the incarnation that belongs to the device, or empty while there is none.
	uid func() types.UID

	mu      sync.Mutex
	report  Report
	changed chan struct{}
}

// New returns a Node that stays silent until its first report.
func New(api kubernetes.Interface, name string, uid func() types.UID) *Node {
	return &Node{api: api, name: name, uid: uid, changed: make(chan struct{}, 1)}
}

// Publish replaces the report. It never blocks.
func (n *Node) Publish(report Report) {
	n.mu.Lock()
	n.report = report
	n.mu.Unlock()
	select {
	case n.changed <- struct{}{}:
	default:
	}
}

// Run keeps the status and the Lease current until the context ends.
func (n *Node) Run(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-n.changed:
	}
	for delay := retryInterval; ctx.Err() == nil; {
		began := time.Now()
		err := n.serve(ctx)
		if time.Since(began) > time.Minute {
			delay = retryInterval
		}
		if err != nil && ctx.Err() == nil {
			slog.Warn("Cannot report the Node's status", "node", n.name, "error", err)
			delay = min(delay+retryInterval, 10*time.Second)
		}
		select {
		case <-ctx.Done():
		case <-time.After(delay):
		}
	}
}

func (n *Node) next(previous corev1.NodeStatus) *corev1.Node {
	n.mu.Lock()
	defer n.mu.Unlock()
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: n.name}, Status: nextStatus(previous, n.report, metav1.Now().Rfc3339Copy())}
}

// serve runs the controller for one incarnation of the Node. The controller does not repeat a
// failed update for minutes, so a failure ends it and Run starts another.
func (n *Node) serve(ctx context.Context) error {
	uid := n.uid()
	if uid == "" {
		return nil
	}
	stored, err := n.api.CoreV1().Nodes().Get(ctx, n.name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if stored.UID != uid {
		return errors.New("the Node of this name is not the one that the manager created")
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	current, source := n.next(stored.Status), &provider{}
	controller, err := node.NewNodeController(source, current.DeepCopy(), n.api.CoreV1().Nodes(),
		node.WithNodeEnableLeaseV1(&heartbeats{LeaseInterface: n.api.CoordinationV1().Leases(corev1.NamespaceNodeLease), last: time.Now(), missed: stop}, 0),
		node.WithNodeStatusUpdateInterval(wait.Jitter(statusInterval, 0.1)), node.WithNodePingInterval(time.Hour),
		node.WithNodeStatusUpdateErrorHandler(func(_ context.Context, err error) error {
			stop(err)
			return err
		}))
	if err != nil {
		return err
	}
	go func() { stop(controller.Run(ctx)) }()
	select {
	case <-controller.Ready():
	case <-ctx.Done():
	}
	for ctx.Err() == nil && n.uid() == uid {
		if next := n.next(current.Status); !equality.Semantic.DeepEqual(next, current) {
			current = next
			source.send(ctx, next.DeepCopy())
		}
		select {
		case <-n.changed:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

// heartbeats ends the controller when the Node may have been marked Unknown, so that the status is written now and not minutes later.
// The manager's request covers renewals that Kubernetes overlooked. The silence covers an outage that took the manager too,
// which then cannot ask: the Node must not stay Unknown until a manager is back.
type heartbeats struct {
	coordinationclient.LeaseInterface
	last   time.Time
	missed func(error)
}

func (h *heartbeats) Update(ctx context.Context, lease *coordinationv1.Lease, options metav1.UpdateOptions) (*coordinationv1.Lease, error) {
	// An empty entry turns field tracking off, which makes each later renewal cheaper for the API server.
	if len(lease.ManagedFields) > 0 {
		lease.ManagedFields = make([]metav1.ManagedFieldsEntry, 1)
	}
	_, wanted := lease.Annotations[kube.AnnotationStatusWanted]
	delete(lease.Annotations, kube.AnnotationStatusWanted)
	renewed, err := h.LeaseInterface.Update(ctx, lease, options)
	if err == nil {
		if wanted || time.Since(h.last) > silenceLimit {
			h.missed(errors.New("renewals of its Lease were missed, so the status is written again"))
		}
		h.last = time.Now()
	}
	return renewed, err
}

// provider's Ping vouches for the worker alone. Were it to fail with the device, the controller
// would stop all updates, and the Node could not say why it is not Ready.
type provider struct {
	node.NaiveNodeProvider
	notify func(*corev1.Node)
}

func (p *provider) NotifyNodeStatus(_ context.Context, notify func(*corev1.Node)) { p.notify = notify }

// send does not hang on a controller that has stopped reading.
func (p *provider) send(ctx context.Context, update *corev1.Node) {
	sent := make(chan struct{})
	go func() {
		p.notify(update)
		close(sent)
	}()
	select {
	case <-sent:
	case <-ctx.Done():
	}
}
