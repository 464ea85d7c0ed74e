package store

import (
	"fmt"
	"testing"
	"time"
)

func TestUnclaimedEventsAreFoundByTopicAndCounted(t *testing.T) {
	ctx, s := t.Context(), open(t, newDir(t))
	topics := make([]Topic, topicsPerQuery+1)
	for i := range topics {
		topics[i] = Topic{Name: "paid", Key: fmt.Sprint(i)}
	}
	send := func(environment string, topic Topic, content string) string {
		arrival := Arrival{Topic: topic, Environment: environment, Content: []byte(content), Lifetime: time.Hour, MaxUnclaimed: 9}
		return must(s.AddEvent(ctx, arrival)).ID
	}
	send("", topics[0], "first")
	send("", topics[0], "second")
	send("", topics[topicsPerQuery], "last")
	send("staging", topics[1], "elsewhere")
	check(t, s.EventStarted(ctx, send("", topics[2], "taken")))

	found := must(s.LatestUnclaimed(ctx, "", topics))
	equal(t, len(found), 2)
	equal(t, string(found[topics[0]].Content), "second")
	equal(t, string(found[topics[topicsPerQuery]].Content), "last")
	equal(t, must(s.CountUnclaimed(ctx, "")), 3)
}
