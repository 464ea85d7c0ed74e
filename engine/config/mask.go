package config

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// Mask stands where a secret was.
const Mask = "***"

// minSecret is the length, in bytes, of the shortest text that can be hidden without shredding ordinary output.
const minSecret = 4

// Masker hides secrets, also when they are encoded. It is safe for concurrent use; the zero value and nil hide nothing.
type Masker struct {
	inUse atomic.Bool
	mu    sync.RWMutex
	// forms are the texts to hide, by their first four bytes.
	forms map[uint32][]form
	// filter has a bit for the hash of each key of forms, so that a scan costs the same however many there are.
	filter [1 << 10]uint64
}

// form is one way to write a secret. One that ordinary words or numbers could contain is hidden only as a whole word.
type form struct {
	text      string
	wholeWord bool
}

// span is a range of bytes.
type span struct{ from, to int }

// Add hides the secret from now on, unless it is under four bytes long or a stand-in word such as "dummy".
func (m *Masker) Add(secret string) {
	forms := formsOf(secret)
	if len(forms) == 0 {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.forms == nil {
		m.forms = map[uint32][]form{}
	}
	for _, f := range forms {
		key := keyOf(f.text)
		if slices.Contains(m.forms[key], f) {
			continue
		}
		m.forms[key] = append(m.forms[key], f)
		word, bit := slot(key)
		m.filter[word] |= bit
	}
	m.inUse.Store(true)
}

func keyOf(text string) uint32 {
	_ = text[3]
	return uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24
}

func slot(key uint32) (word uint32, bit uint64) {
	hash := key * 0x9e3779b1 >> 16
	return hash >> 6, 1 << (hash & 63)
}

func (m *Masker) idle() bool { return m == nil || !m.inUse.Load() }

// Text returns text with every secret replaced by Mask.
func (m *Masker) Text(text string) string {
	if m.idle() {
		return text
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	return hide(text, m.find(text))
}

// find returns where the secrets are, in order, with those that overlap joined.
func (m *Masker) find(text string) []span {
	var found []span
	for at := 0; at+minSecret <= len(text); at++ {
		key := keyOf(text[at:])
		if word, bit := slot(key); m.filter[word]&bit == 0 {
			continue
		}
		for _, f := range m.forms[key] {
			end := at + len(f.text)
			if !strings.HasPrefix(text[at:], f.text) || f.wholeWord && !standsAlone(text, span{at, end}) {
				continue
			}
			if last := len(found) - 1; last >= 0 && at < found[last].to {
				found[last].to = max(found[last].to, end)
			} else {
				found = append(found, span{at, end})
			}
		}
	}
	return found
}

// standsAlone reports whether no letter or digit touches the span. The end of an escape such as \n or %3D is not one.
func standsAlone(text string, s span) bool {
	opens := s.from == 0 || !isAlphanumeric(text[s.from-1]) ||
		s.from >= 2 && text[s.from-2] == '\\' || s.from >= 3 && text[s.from-3] == '%'
	return opens && (s.to == len(text) || !isAlphanumeric(text[s.to]))
}

func hide(text string, secrets []span) string {
	if len(secrets) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, s := range secrets {
		out.WriteString(text[done:s.from])
		out.WriteString(Mask)
		done = s.to
	}
	out.WriteString(text[done:])
	return out.String()
}

// Value masks the texts, keys and numbers of a value; a masked number becomes text.
// It copies only the lists and objects that hold a secret.
func (m *Masker) Value(v any) any {
	if m.idle() {
		return v
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	v, _ = m.value(v)
	return v
}

func (m *Masker) value(v any) (masked any, changed bool) {
	var text string
	switch typed := v.(type) {
	case string:
		text = typed
	case json.Number:
		text = string(typed)
	case []any:
		if list := m.list(typed); list != nil {
			return list, true
		}
	case map[string]any:
		if object := m.object(typed); object != nil {
			return object, true
		}
	}
	if secrets := m.find(text); secrets != nil {
		return hide(text, secrets), true
	}
	return v, false
}

// list returns a masked copy, or nil if there is nothing to mask.
func (m *Masker) list(list []any) (masked []any) {
	for i, item := range list {
		if item, changed := m.value(item); changed {
			if masked == nil {
				masked = slices.Clone(list)
			}
			masked[i] = item
		}
	}
	return masked
}

// object returns a masked copy, or nil if there is nothing to mask. Keys that would become the same are numbered.
func (m *Masker) object(object map[string]any) (masked map[string]any) {
	var secretKeys []string
	for key, item := range object {
		item, changed := m.value(item)
		if m.find(key) != nil {
			secretKeys, changed = append(secretKeys, key), true
		}
		if changed {
			if masked == nil {
				masked = maps.Clone(object)
			}
			masked[key] = item
		}
	}
	slices.Sort(secretKeys)
	for i, key := range secretKeys {
		item, hidden := masked[key], hide(key, m.find(key))
		delete(masked, key)
		name := hidden
		for n := i + 1; hasKey(masked, name); n++ {
			name = hidden + "#" + strconv.Itoa(n)
		}
		masked[name] = item
	}
	return masked
}

func hasKey(object map[string]any, key string) bool {
	_, has := object[key]
	return has
}
