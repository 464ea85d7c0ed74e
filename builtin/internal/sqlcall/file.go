package sqlcall

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"skillrun/engine/skill"
	"skillrun/internal/core/config"
)

const (
	idleReaders = 8
	// idleTime also closes the files of a connection that a reload has replaced.
	idleTime = time.Minute
)

// database is one SQLite file, opened on first use.
type database struct {
	init    *config.Script
	options url.Values
	zone    *time.Location
	driver  driver.Driver
	// original is set for a Scratch's copy of it.
	original *database
	// outdated says that the init script has changed since it made the file, and reported that a call has said so.
	outdated, reported atomic.Bool

	// turn is a lock on the fields below whose wait can be cancelled.
	turn chan struct{}
	// path is "" for a database that lasts only while it is open. It is then made in the folder scratch.
	path, scratch string
	file          fs.FileInfo
	reads, writes *sql.DB
	// dates is an empty database that runs the date functions which driverFor replaces.
	dates *sql.DB
}

func newDatabase(settings *config.SQL, zone *time.Location) *database {
	d := &database{init: settings.Init, zone: zone, driver: newSQLiteDriver(cmp.Or(zone, time.UTC)), turn: make(chan struct{}, 1)}
	name, isURI := strings.CutPrefix(settings.DSN, "file:")
	folder := ""
	if !isURI {
		folder, name = filepath.Split(name)
	}
	name, query, _ := strings.Cut(name, "?")
	if address, err := url.Parse("file:" + name); isURI && err == nil && address.Opaque == "" {
		// On Windows the path is written /C:/….
		name = address.Path
		if filepath.VolumeName(strings.TrimPrefix(name, "/")) != "" {
			name = name[1:]
		}
	}
	d.options, _ = url.ParseQuery(query)
	if name != ":memory:" && d.options.Get("mode") != "memory" {
		d.path = folder + name
	}
	return d
}

// unmade reports whether the file is yet to be made by the init script.
func (d *database) unmade() bool {
	_, err := os.Stat(d.path)
	return errors.Is(err, fs.ErrNotExist) && d.init != nil
}

// pool returns the connections for reads or for writes. It follows a file that was deleted or replaced since the last call.
func (d *database) pool(ctx context.Context, write bool) (*sql.DB, error) {
	select {
	case d.turn <- struct{}{}:
		defer func() { <-d.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	file, err := d.find(ctx)
	if err != nil {
		return nil, err
	}
	if d.reads == nil || !os.SameFile(file, d.file) {
		_ = d.closePools()
		schema, err := d.inspect(ctx)
		if err != nil {
			return nil, err
		}
		zoned := d.driverFor(schema)
		d.file, d.reads, d.writes = file, d.open(zoned, "_query_only", "1"), d.open(zoned, "_txlock", "immediate")
		d.reads.SetMaxIdleConns(idleReaders)
		d.writes.SetMaxOpenConns(1)
	}
	if write {
		return d.writes, nil
	}
	return d.reads, nil
}

func (d *database) find(ctx context.Context) (file fs.FileInfo, err error) {
	if d.path == "" {
		d.scratch, err = os.MkdirTemp("", "skillrun-")
		if err != nil {
			return nil, err
		}
		d.path = filepath.Join(d.scratch, "scratch.db")
	}
	file, err = os.Stat(d.path)
	switch {
	case err == nil && file.Size() == 0 && d.init != nil && d.scratch == "":
		// The sqlite3 command leaves such a file when it is asked about a database that is not there yet.
		return nil, skill.Errorf(skill.HandlerFailed, "the database %s is an empty file; delete it, so that the init script makes it", d.path)
	case !errors.Is(err, fs.ErrNotExist):
		return file, err
	case d.init == nil && d.scratch == "":
		return nil, skill.Errorf(
			skill.HandlerFailed,
			"there is no database at %s; check the connection's dsn, or give it an init script that makes one",
			d.path,
		)
	}
	// The new file may be given the number of the old one, and would pass for it.
	_ = d.closePools()
	if err := d.create(ctx); err != nil {
		return nil, err
	}
	return os.Stat(d.path)
}

// create fills a draft beside the file and links it into place, so that nobody sees half a database, and of several
// processes that start at once all use the first one's.
func (d *database) create(ctx context.Context) error {
	if err := os.MkdirAll(filepath.Dir(d.path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(d.path), "."+filepath.Base(d.path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	if d.original != nil {
		err = d.original.copyTo(ctx, draft)
	} else if d.init != nil {
		err = d.runInit(ctx, draft.Name())
	}
	if err == nil && d.scratch == "" {
		err = draft.Sync()
	}
	if err == nil {
		err = os.Link(draft.Name(), d.path)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// open returns a pool with the connection's own options, and one that it cannot change.
func (d *database) open(through driver.Driver, option, setting string) *sql.DB {
	options := url.Values{"_dqs": {"0"}, "_busy_timeout": {"5000"}}
	if !strings.Contains(d.options.Encode(), "foreign_keys") {
		options.Set("_foreign_keys", "1")
	}
	maps.Copy(options, d.options)
	// mode=ro for reads could not roll back what a crashed writer left, and the default would make a missing file.
	options.Set(option, setting)
	if options.Get("mode") != "ro" {
		options.Set("mode", "rw")
	}
	db := connect(through, d.path, options)
	db.SetConnMaxIdleTime(idleTime)
	return db
}

func (d *database) closePools() (err error) {
	if d.reads != nil {
		err = errors.Join(d.reads.Close(), d.writes.Close())
		d.reads, d.writes = nil, nil
	}
	return err
}

func (d *database) close() error {
	d.turn <- struct{}{}
	defer func() { <-d.turn }()
	err := errors.Join(d.closePools(), os.RemoveAll(d.scratch))
	if d.dates != nil {
		err = errors.Join(err, d.dates.Close())
	}
	return err
}
