package labtest

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
)

// CheckStatus finds contradictions in a status, as kstatus reads it.
func CheckStatus(object Object) error {
	status, generation := object.CommonStatus(), object.GetGeneration()
	ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
	if ready == nil {
		return fmt.Errorf("%s has no Ready condition", object.GetName())
	}
	isReady := ready.Status == metav1.ConditionTrue
	reconciling := meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReconciling)
	stalled := meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled)
	var problems []error
	for problem, found := range map[string]bool{
		"has no phase":                                status.Phase == "",
		"is Ready and Stalled":                        isReady && stalled,
		"is Ready and Reconciling":                    isReady && reconciling,
		"is Stalled and Reconciling":                  stalled && reconciling,
		"is not Ready, and does not say why":          !isReady && (ready.Reason == "" || ready.Message == ""),
		"has observed a generation that is to come":   status.ObservedGeneration > generation,
		"has a Ready condition of another generation": ready.ObservedGeneration != status.ObservedGeneration,
	} {
		if found {
			problems = append(problems, fmt.Errorf("%s %s: %+v", object.GetName(), problem, *status))
		}
	}
	return errors.Join(problems...)
}
