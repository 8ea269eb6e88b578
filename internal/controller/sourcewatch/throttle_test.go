package sourcewatch

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// channelLock lets synctest's clock move while a goroutine waits for it, which a mutex does not.
type channelLock chan struct{}

func (l channelLock) Lock()   { l <- struct{}{} }
func (l channelLock) Unlock() { <-l }

func TestACostlyNamespaceGetsItsShareAndLosesNoEdit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const costlyStep, period = 50 * time.Millisecond, time.Minute
		lock, seen := make(channelLock, 1), map[record.Object]int64{}
		var spent time.Duration
		throttle := newThrottle(lock, func(edits []edit) {
			for _, e := range edits {
				seen[e.ID()] = e.Object.GetGeneration()
			}
			if edits[0].ID().Namespace == "costly" {
				spent += costlyStep
				time.Sleep(costlyStep) // The clock is synctest's.
			}
		})
		sent := map[record.Object]int64{}
		add := func(namespace string, n int64) (takenIn bool) {
			lock.Lock()
			defer lock.Unlock()
			e := edit{Edit: source.Edit{Object: &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint(n % 7), Generation: n}}}}
			throttle.add(e)
			sent[e.ID()] = n
			return seen[e.ID()] == n
		}

		for n, end := int64(1), time.Now().Add(period); time.Now().Before(end); n++ {
			if add("costly", n); !add("quiet", n) {
				t.Fatal("another namespace's edit has to wait")
			}
			time.Sleep(10 * time.Millisecond)
		}
		time.Sleep(time.Second)
		lock.Lock()
		defer lock.Unlock()
		if most := period/timeShare + 2*timeBurst; spent > most || spent < most*3/4 {
			t.Errorf("the costly namespace has had %s of a minute, want nearly %s", spent, most)
		}
		if fmt.Sprint(seen) != fmt.Sprint(sent) {
			t.Errorf("taken in %v, want %v", seen, sent)
		}
	})
}
