package store

import (
	"context"
	"database/sql/driver"
	"errors"
)

// maxPrepared bounds a connection's memory where the text of a query varies.
const maxPrepared = 128

// preparing makes connections that keep their statements, as pgx does by itself.
// SQLite takes longer to parse most of ours than to run them.
type preparing struct{ driver.Connector }

func (p preparing) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := p.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &preparedConn{conn.(sqliteConn), map[string]statement{}}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// preparedConn offers no way to run a query directly, so database/sql prepares
// each, and closes it once its rows are read.
type preparedConn struct {
	sqliteConn
	// idle leaves out the statements in use, so a query can run within itself.
	idle map[string]statement
}

func (c *preparedConn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	if kept, found := c.idle[query]; found {
		delete(c.idle, query)
		return lent{kept, c, query}, nil
	}
	fresh, err := c.sqliteConn.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	return lent{fresh.(statement), c, query}, nil
}

func (c *preparedConn) Close() error { return errors.Join(c.forget(), c.sqliteConn.Close()) }

func (c *preparedConn) forget() (err error) {
	for _, kept := range c.idle {
		err = errors.Join(err, kept.Close())
	}
	clear(c.idle)
	return err
}

// lent is a statement that goes back to its connection when it is closed.
type lent struct {
	statement
	conn  *preparedConn
	query string
}

// ExecContext lets the statement run to its end, as QueryContext does: the driver
// would start a goroutine to watch ctx, which costs more than most statements.
// database/sql still heeds ctx before each statement, and between rows.
func (l lent) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return l.statement.ExecContext(context.WithoutCancel(ctx), args)
}

func (l lent) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return l.statement.QueryContext(context.WithoutCancel(ctx), args)
}

func (l lent) Close() (err error) {
	if _, twice := l.conn.idle[l.query]; twice {
		return l.statement.Close()
	}
	if len(l.conn.idle) == maxPrepared {
		err = l.conn.forget()
	}
	l.conn.idle[l.query] = l.statement
	return err
}
