// Package webview tests `zonesmith ui` in Chromium, against the real controller and a real API
// server. To look at what the tests see, and to make the picture in the README again:
//
//	go test ./test/webview -screenshots /tmp/pictures
//	cp /tmp/pictures/name.png docs/guides/web-view.png
package webview
