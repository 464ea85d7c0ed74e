package store

import (
	"context"
	"time"
)

// OnceKey is a skill's once_per key. Keys of different environments do not meet, but one with no environment holds in all.
type OnceKey struct {
	Environment, Skill, Key string
	// By, if it is set, has the key count as taken when it is held under a history that is linked to Skill.
	By *Writer
}

func (k OnceKey) history() historyUse { return historyUse{k.By, k.Environment, k.Skill} }

func (k OnceKey) id() []byte { return scopedDigest(k.Environment, k.Skill, k.Key) }

func (k OnceKey) unscopedID() []byte { return scopedDigest("", k.Skill, k.Key) }

// scopedDigest hashes a key within an environment. With none, it is the hash that the first release stored.
func scopedDigest(environment string, parts ...string) []byte {
	if environment == "" {
		return digest(parts...)
	}
	return digest(append(parts, environment)...)
}

// Claim gives a key to owner for a time, on disk. It returns "" if the key is now owner's, or already was, and otherwise
// the owner that has it. Only a hash of the key is stored.
func (s *Store) Claim(ctx context.Context, key OnceKey, owner string, within time.Duration) (holder string, err error) {
	err = s.write(ctx, synced, func(c *conn) error {
		c.lockKeys(key.unscopedID(), digest("once_per", key.Key))
		now, err := c.now()
		if err != nil {
			return err
		}
		histories, err := key.history().open(c, now, within)
		if err != nil {
			return err
		}
		holder, err = key.holder(c, histories, owner, now)
		if holder != "" || err != nil {
			return err
		}
		return c.exec(`INSERT INTO claims (id, owner, expires) VALUES (?, ?, ?) ON CONFLICT (id)
			DO UPDATE SET owner = excluded.owner, expires = excluded.expires`, key.id(), owner, expiry(now, within))
	})
	if holder == owner {
		holder = ""
	}
	return holder, err
}

// Holder returns what Claim would, and takes nothing.
func (s *Store) Holder(ctx context.Context, key OnceKey, owner string) (holder string, err error) {
	err = s.read(ctx, func(c *conn) error {
		now, err := c.now()
		if err != nil {
			return err
		}
		histories, err := key.history().counted(c)
		if err == nil {
			holder, err = key.holder(c, histories, owner, now)
		}
		return err
	})
	if holder == owner {
		holder = ""
	}
	return holder, err
}

// holder returns who has the key in the first of the histories where anyone does, or "". Of several it prefers owner.
func (k OnceKey) holder(c *conn, histories []string, owner string, now int64) (holder string, err error) {
	for i := 0; holder == "" && err == nil && i < len(histories); i++ {
		k.Skill = histories[i]
		_, err = c.one("SELECT owner FROM claims WHERE id IN (?, ?) AND expires > ? ORDER BY owner = ? DESC",
			[]any{k.id(), k.unscopedID(), now, owner}, &holder)
	}
	return holder, err
}

// Release frees a key, if owner has it.
func (s *Store) Release(ctx context.Context, key OnceKey, owner string) error {
	return s.change(ctx, synced, func(c *conn) error {
		c.lockKeys(key.unscopedID())
		return c.exec("DELETE FROM claims WHERE id IN (?, ?) AND owner = ?", key.id(), key.unscopedID(), owner)
	})
}
