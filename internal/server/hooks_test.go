package server

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"
)

const hookedSite = `-- skillrun.yaml --
limits: {max_webhook_bytes: 2KiB, max_unclaimed_events: 5}
secrets: {billing: '${{ env.UNSET ?? "billing-key" }}'}
callers:
  depot: {token: depot-token, events: [parcel*], can: [act_as]}
  bot: {token: bot-token, skills: ['*']}
events:
  parcel:
    data: {required: [count], properties: {count: {type: integer}}}
    start: {skill: shop.echo, with: {text: '${{ event.key }}', id: '${{ event.data.count }}'}}
    webhook:
      verify: {github: ['${{ env.UNSET }}', carrier-key]}
      if: body.type == "received"
      key: ${{ body.tracking }}
  chat: {webhook: {verify: {slack: '${{ secrets.billing }}'}, key: '${{ body.user }}'}}
  bell: {webhook: {verify: {standard: whsec_YmVsbC1rZXk=}, key: '${{ body.door }}'}}
  invoice:
    webhook:
      verify: >
        headers["X-Signature"] == hmac("sha256", secrets.billing, headers["x-time"] + "." + raw_body)
        && abs(unix(now()) - int(headers["x-time"])) < 300
      id: ${{ headers["x-id"] }}
      key: ${{ body.number }}
  closed: {webhook: {verify: {stripe: '${{ env.UNSET }}'}, key: '${{ body.id }}'}}
  inner:
-- shop/listen.yaml --
name: listen
description: Waits for a message.
handler: {workflow: {steps: [{id: said, wait: {event: chat, key: awaited, timeout: 1d}}]}}
`

func sign(key, text string) []byte {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

func (s *site) fromGitHub(delivery, body string, headers ...string) reply {
	s.t.Helper()
	signature := "sha256=" + hex.EncodeToString(sign("carrier-key", body))
	headers = append([]string{"X-Hub-Signature-256", signature, "X-GitHub-Delivery", delivery}, headers...)
	return s.as("", "POST /hooks/parcel", body, headers...)
}

func secondsAgo(seconds int64) string { return fmt.Sprint(time.Now().Unix() - seconds) }

func TestAWebhookStartsItsCardOnce(t *testing.T) {
	t.Parallel()
	s := start(t, siteOptions{files: hookedSite})
	const parcel = `{"type": "received", "tracking": 90071992547409931, "count": 2, "other": true}`
	s.as("", "POST /hooks/parcel", parcel).is(401, "X-Hub-Signature-256")
	s.fromGitHub("1", parcel, "X-Hub-Signature-256", "sha256="+hex.EncodeToString(sign("", parcel))).is(401)
	if lines := s.unverified.Load(); lines != 1 {
		t.Errorf("two wrong signatures in a minute left %d lines in the log", lines)
	}
	s.fromGitHub("1", `{"zen": "ok"}`, "X-GitHub-Event", "ping").is(200, "!stored")
	s.fromGitHub("1", `{"type": "sent"}`).is(200, "ignored")
	s.fromGitHub("1", `{"kind": "received"}`).is(200, "ignored", "body.type")
	s.fromGitHub("1", `{"type": "received"`).is(400, "not valid JSON")
	s.fromGitHub("1", `{"type": "received"}`).is(400, "`key`", "body.tracking", "!skillrun.yaml")
	s.fromGitHub("1", `{"type": "received", "tracking": "a", "count": "few"}`).is(400, "does not fit the event parcel", "count")
	s.fromGitHub("1", parcel+strings.Repeat(" ", 2048)).is(413, "max_webhook_bytes")

	first := s.fromGitHub("1", parcel).is(200, "stored", "!kept_until").field("event_id")
	s.fromGitHub("1", parcel).is(200, "repeat", first, "!same body")
	if s.repeatedBodies.Load() != 0 {
		t.Error("a sender's retry under the same id was logged")
	}
	s.fromGitHub("2", parcel).is(200, "repeat", first, "same body")
	s.fromGitHub("3", parcel).is(200, "repeat", first, "same body")
	if lines := s.repeatedBodies.Load(); lines != 1 {
		t.Errorf("two repeated bodies in a minute left %d lines in the log", lines)
	}
	s.fromGitHub("1", parcel+" ").is(200, "repeat", first)
	s.await("GET /v1/runs?status=succeeded", "event parcel")
	runs := s.as("owner", "GET /v1/runs", "").text
	if strings.Count(runs, "run_id") != 1 {
		t.Fatalf("the runs are %s", runs)
	}
	_, id, _ := strings.Cut(runs, `"run_id":"`)
	id, _, _ = strings.Cut(id, `"`)
	s.as("owner", "GET /v1/runs/"+id, "").is(200, `"text":"90071992547409931"`)

	form := "payload=" + url.QueryEscape(`{"type": "received", "tracking": "a&b", "count": 1}`)
	s.fromGitHub("2", form, "Content-Type", "application/x-www-form-urlencoded").is(200, "stored")
	s.as("", "POST /hooks/closed", "{}").is(503, "!UNSET")
	s.as("", "POST /hooks/inner", "{}").is(404)
	s.as("", "POST /hooks/other", "{}").is(404)
}

func TestSlacksHandshakeAndAFloodOfUnknownKeys(t *testing.T) {
	t.Parallel()
	s := start(t, siteOptions{files: hookedSite})
	send := func(age int64, body string) reply {
		at := secondsAgo(age)
		signature := "v0=" + hex.EncodeToString(sign("billing-key", "v0:"+at+":"+body))
		return s.as("", "POST /hooks/chat", body, "X-Slack-Request-Timestamp", at, "X-Slack-Signature", signature)
	}
	const handshake = `{"type": "url_verification", "challenge": "c-17"}`
	s.as("", "POST /hooks/chat", handshake).is(401, "!c-17")
	send(0, handshake).is(200, `{"challenge":"c-17"}`)
	send(400, `{"user": "late"}`).is(401, "timestamp")
	for i := range 5 {
		send(0, fmt.Sprintf(`{"user": "u%d", "event_id": "e%d"}`, i, i)).is(200, "stored", "no run is waiting", "kept_until")
	}
	if full := send(0, `{"user": "u5"}`).is(429, "max_unclaimed_events"); full.header.Get("Retry-After") == "" {
		t.Error("the sender is not told when to try again")
	}
	send(0, `{"user": "u0", "event_id": "e0", "retry": 1}`).is(200, "repeat")

	run := s.call("bot", "shop.listen", "").is(200, `"status":"waiting"`).run()
	send(0, `{"user": "awaited", "text": "at last"}`).is(200, "stored")
	s.await("GET "+run, `"text":"at last"`)
}

func TestASignedIDTellsEqualBodiesApart(t *testing.T) {
	t.Parallel()
	s := start(t, siteOptions{files: hookedSite})
	ring := func(id string) reply {
		const body = `{"door": "front"}`
		at := secondsAgo(0)
		signature := "v1," + base64.StdEncoding.EncodeToString(sign("bell-key", id+"."+at+"."+body))
		return s.as("", "POST /hooks/bell", body, "Webhook-Id", id, "Webhook-Timestamp", at, "Webhook-Signature", signature)
	}
	ring("a").is(200, "stored")
	ring("b").is(200, "stored")
	ring("a").is(200, "repeat")
}

func TestAConditionVerifiesAWebhook(t *testing.T) {
	t.Parallel()
	s := start(t, siteOptions{files: hookedSite})
	send := func(key, id string, age int64, body string) reply {
		at := secondsAgo(age)
		signature := hex.EncodeToString(sign(key, at+"."+body))
		return s.as("", "POST /hooks/invoice", body, "X-Id", id, "X-Time", at, "X-Signature", signature,
			"Content-Type", "application/x-www-form-urlencoded")
	}
	s.as("", "POST /hooks/invoice", "number=7").is(401, "headers checked: X-Signature, x-time)", "!billing", "!hmac")
	send("other-key", "1", 0, "number=7").is(401)
	send("billing-key", "1", 400, "number=7").is(401)
	send("billing-key", "1", 0, "number=7").is(200, "stored")
	send("billing-key", "2", 0, "number=7").is(200, "repeat")
	send("billing-key", "3", 0, "number=8&name=caf\xe9").is(200, "stored")
}

func TestWhoMaySendAnEvent(t *testing.T) {
	t.Parallel()
	s := start(t, siteOptions{files: hookedSite})
	const line, event = "POST /v1/events/parcel", `{"key": "k", "id": "1", "data": {"count": 1}}`
	s.as("", line, event).is(401)
	s.as("bot", line, event).is(403, "events")
	s.as("bot", "POST /v1/events/other", event).is(403)
	s.as("depot", "POST /v1/events/inner", event).is(403)
	s.as("depot", line, event, asName, "ada").is(403)
	s.as("depot", "POST /v1/events/parcels", event).is(404)
	s.as("depot", line, `{"key": "k", "data": {}}`).is(400, "count")
	s.as("depot", line, `{"key": "k", "date": {}}`).is(400, "data")
	s.as("depot", line, event).is(200, "stored", "!run_id")
	s.as("owner", line, event).is(200, "repeat")
	s.await("GET /v1/runs?status=succeeded", "event parcel")
}
