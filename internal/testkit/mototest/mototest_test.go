package mototest

import (
	"net/http"
	"testing"
)

func TestServerAnswersUntilItsTestEnds(t *testing.T) {
	var url string
	answers := func() bool {
		response, err := http.Get(url + "/moto-api/data.json")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}
	t.Run("running", func(t *testing.T) {
		if url = Run(t); !answers() {
			t.Errorf("%s does not answer", url)
		}
	})
	if url != "" && answers() {
		t.Errorf("%s still answers", url)
	}
}
