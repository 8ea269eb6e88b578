package expose_test

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/zonesmith/zonesmith/expose"
)

// reconcile is the part of an operator that looks after its Service.
func reconcile(ctx context.Context, c client.Client, database client.Object, class string, annotations map[string]string) error {
	desired := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: database.GetNamespace(), Name: database.GetName(), Annotations: annotations},
		Spec: corev1.ServiceSpec{
			Type:              corev1.ServiceTypeLoadBalancer,
			LoadBalancerClass: &class,
			Selector:          map[string]string{"app": database.GetName()},
			Ports:             []corev1.ServicePort{{Name: "mysql", Port: 3306}},
		},
	}
	if err := controllerutil.SetControllerReference(database, desired, c.Scheme()); err != nil {
		return err
	}

	result, err := expose.Service(ctx, c, desired, expose.Options{FieldManager: "database-operator"})
	if immutable, ok := errors.AsType[*expose.ImmutableError](err); ok {
		// No retry will help: tell the user, as in a condition.
		fmt.Println("cannot change:", immutable.Fields)
	} else if err != nil {
		return err
	}
	fmt.Println("changed:", result.Changed, result.Service.Annotations)
	return nil
}

func ExampleService() {
	ctx := context.Background()
	c := cluster.Client // In an operator, the manager's client.
	database := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "db-"}}
	named := map[string]string{"zonesmith.dev/hostname": "db.example.com"}

	err := errors.Join(
		c.Create(ctx, database), // It stands in for your custom resource.
		reconcile(ctx, c, database, "example.com/a", named),
		reconcile(ctx, c, database, "example.com/a", named),
		reconcile(ctx, c, database, "example.com/b", nil),
	)
	if err != nil {
		fmt.Println(err)
	}
	// Output:
	// changed: true map[zonesmith.dev/hostname:db.example.com]
	// changed: false map[zonesmith.dev/hostname:db.example.com]
	// cannot change: [spec.loadBalancerClass]
	// changed: true map[]
}
