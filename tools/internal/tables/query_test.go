package tables

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"agent/reins/tools/secret"
)

type folder struct {
	testing.TB
	path string
}

// newFolder takes names and contents in turn.
func newFolder(t testing.TB, files ...string) folder {
	base, err := filepath.EvalSymlinks(t.TempDir())
	f := folder{t, filepath.Join(base, "work")}
	f.must(err)
	f.must(os.Mkdir(f.path, 0o755))
	for i := 0; i < len(files); i += 2 {
		f.put(files[i], files[i+1])
	}
	return f
}

func (f folder) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f folder) put(name, content string) {
	f.must(os.MkdirAll(filepath.Dir(filepath.Join(f.path, name)), 0o755))
	f.must(os.WriteFile(filepath.Join(f.path, name), []byte(content), 0o644))
}

func (f folder) ask(sql string) string {
	answer, err := Query(f.Context(), Request{Workspace: f.path, SQL: sql, Limit: 2000})
	if err != nil {
		return "error: " + err.Error()
	}
	return answer.Text
}

// gives takes SQL and its whole answer in turn.
func (f folder) gives(cases ...string) {
	f.Helper()
	for i := 0; i < len(cases); i += 2 {
		if got := f.ask(cases[i]); got != cases[i+1] {
			f.Errorf("%s\ngave: %s\nwant: %s", cases[i], got, cases[i+1])
		}
	}
}

func (f folder) says(sql string, parts ...string) {
	f.Helper()
	got := f.ask(sql)
	for _, part := range parts {
		if !strings.Contains(got, part) {
			f.Errorf("%s\ngave: %s\nwithout: %s", sql, got, part)
		}
	}
}

func newShop(t testing.TB) folder {
	return newFolder(t,
		"sales.csv", "id,customer_id,region,Unit price,group\n1,007,North,2.5,\n2,012, south ,4,a\n3,007,NORTH,,b\n",
		"customers.json", `[{"id":1,"customer_id":"007","name":"Ada","tags":["x", "y"]},{"customer_id":"012","name":"Bo, Jr","vip":true}]`,
		"package.json", `{"name":"shop"}`)
}

func TestAnswers(t *testing.T) {
	newShop(t).gives(
		".schema", "customers(id, customer_id, name, tags, vip)\n e.g. 1, '007', 'Ada', '[\"x\",\"y\"]', NULL\n"+
			"sales(id, customer_id, region, \"Unit price\", \"group\")\n e.g. 2, '012', 'south', 4, 'a'",
		`SELECT sum("Unit price") s, count("group") n FROM sales WHERE region = 'north';`, "s,n\n2.5,1",
		`SELECT name FROM "sales.csv" JOIN customers.json USING (customer_id) WHERE region = 'South'`, "name\n\"Bo, Jr\"",
		"SELECT max(sales.id) m FROM sales.csv -- the last; or not", "m\n3",
		"SELECT value FROM customers, json_each(tags)", "value\nx\ny",
		"SELECT 0.1 + 0.2 a; SELECT ';' b", "a\n0.3\n\nb\n;",
		"SELECT 1 a;\n# So it is 7; SELECT 2", "a\n1\n\n[Statement 2 is not SQL, so nothing was run from there on.]",
		"PRAGMA table_info('sales')", "sales(id, customer_id, region, \"Unit price\", \"group\")\n e.g. 2, '012', 'south', 4, 'a'",
	)
}

func TestMistakesGetAdvice(t *testing.T) {
	f := newShop(t)
	f.gives(
		"SELECT * FROM sale", "error: No table sale. Tables: sales, customers.",
		"SELECT id FROM sales s JOIN customers AS c USING (customer_id)", "error: id is in more than one table. Write s.id or c.id.",
		"SELECT s.name FROM sales s, customers c", "error: No column s.name. Write c.name.",
		"SELECT id FROM sales WHERE region = 'Nort'", "No rows.\n[No region in sales matches 'Nort'. Nearest: 'North', 'south'.]",
		"SELECT count(*) n FROM sales WHERE lower(region) IN ('a', 'north') AND id > 9", "n\n0\n[No region in sales matches 'a'. Nearest: 'North', 'south'.]",
		"SELECT id FROM sales WHERE region LIKE 'n%' AND id > 9", "No rows.",
	)
	f.says("SELECT unit_price FROM sales", `Did you mean "Unit price" (in sales)?`)
	f.says(`SELECT "regoin" FROM sales`, "error: No column regoin.", "region")
	f.says(`SELECT id FROM sales WHERE region = "North"`, "error:", "single quotes: 'North'")
	f.says("SELECT name FROM sales", "table customers, which is not in the query", "JOIN customers ON customers.customer_id = sales.customer_id")
	f.says("SELECT sum(Unit price) FROM sales", `Write the column "Unit price" in double quotes.`)
	f.says("SELECT group FROM sales", `Write the column "group"`)
	f.says("SELECT year(id) FROM sales", "strftime")
	f.says("SELECT * FROM customers, sales.csv", "No table")
	f.says("SELECT * FROM package.json", "neither an array of objects nor JSON lines")
}

func TestNames(t *testing.T) {
	f := newFolder(t, "a.csv", "x\n1\n", "a.jsonl", `{"x":2}`, "old/a.csv", "x\n3\n", "Q1 sales (final).tsv", "x\tx\t\ty\n4\t5\t6\t7\n",
		"2024.csv", "x\n5\n", "order.csv", "x\n6\n", ".gitignore", "big/\n", "big/raw.csv", "x\n7\n", "sqlite_x.csv", "x\n8\n")
	f.says(".tables", "\"2024\"(x)", "Q1_sales_final(x, x_2, c3, y)", "a_jsonl(x) from a.jsonl", "old_a(x) from old/a.csv", `"order"(x)`)
	for name, x := range map[string]string{"a": "1", "a_jsonl": "2", "old/a.csv": "3", `"Q1 sales (final).tsv"`: "4", "2024": "5", `"big/raw.csv"`: "7", "sqlite_x.csv": "8"} {
		f.gives("SELECT x FROM "+name, "x\n"+x)
	}
}

func TestOutputIsBounded(t *testing.T) {
	f := newFolder(t)
	for i := range 60 {
		f.put(fmt.Sprintf("table%02d.csv", i), strings.Repeat("name,", 50)+"end\n"+strings.Repeat("1,", 50)+"1\n")
	}
	f.says(".schema", "… 21 more in .schema table00", "[Also: ", "Use .schema NAME.]")
	f.says(".schema table59", "name_50, end)")
	f.says("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 5000) SELECT i FROM n", "\n20\n[4980 of 5000 rows left out.")
	if got := f.ask("SELECT printf('%.5000c', 'x') a, printf('%.5000c', 'y') b, printf('%.5000c', 'z') c"); len(got) > 2000 || !strings.Contains(got, "z…") {
		t.Errorf("%d bytes: %s", len(got), got)
	}
}

func TestItOnlyReadsTheWorkspacesOpenFiles(t *testing.T) {
	f := newFolder(t, "a.csv", "x\n1\n", "../outside.csv", "x\n2\n", "credentials.csv", "x\n3\n")
	f.must(os.Symlink("../outside.csv", filepath.Join(f.path, "out.csv")))
	f.must(os.Symlink("credentials.csv", filepath.Join(f.path, "plain.csv")))
	f.must(os.Symlink("a.csv", filepath.Join(f.path, "b.csv")))
	f.gives(".schema", "a(x)\n e.g. 1\nb(x)\n e.g. 1")
	f.gives(".schema a\n\nSELECT x\nFROM b", "a(x)\n e.g. 1\n\nx\n1")
	for name, why := range map[string]string{"out.csv": "outside", "../outside.csv": "outside", "../none.csv": "outside", "credentials.csv": "secrets", "plain.csv": "secrets"} {
		f.says("SELECT * FROM "+quoted(name), "error: Cannot query", why)
	}
	made := filepath.Join(f.path, "made.db")
	for _, sql := range []string{"ATTACH '" + made + "' AS m", "VACUUM INTO '" + made + "'", "SELECT 1; DELETE FROM a", "WITH b AS (SELECT 1) DELETE FROM a",
		"PRAGMA temp_store = file", "EXPLAIN ATTACH '" + made + "' AS m", "BEGIN"} {
		f.says(sql, "error: ", "only reads")
	}
	for _, function := range []string{"load_extension", "readfile", "writefile"} {
		f.says("SELECT "+function+"('"+made+"')", "error: ")
	}
	if _, err := os.Stat(made); err == nil {
		t.Error("a file was made")
	}
}

func TestASecretIsHiddenBeforeItIsCut(t *testing.T) {
	key := "ghp_" + "aB3dE5fG7hJ9kL1mN3pQ5rS7tU9vW1xY3zA5"
	f := newFolder(t, "users.csv", "name,note,password\nAda,"+key+",k7Qp2vXz9LmW4r\n")
	for _, sql := range []string{".schema", "SELECT * FROM users", "SELECT * FROM users WHERE note = 'x' OR password = 'x'", "SELECT password p FROM users"} {
		answer, err := Query(t.Context(), Request{Workspace: f.path, SQL: sql, Limit: 2000, Mask: secret.NewMask(func() []byte { return []byte("salt") })})
		if err != nil || strings.Contains(answer.Text, key[:12]) || strings.Contains(answer.Text, "k7Qp2v") {
			t.Errorf("%s: %s, %v", sql, answer.Text, err)
		}
	}
}

func TestLimits(t *testing.T) {
	f := newFolder(t, "huge.csv", "")
	f.must(os.Truncate(filepath.Join(f.path, "huge.csv"), maxSize+1))
	f.says("SELECT * FROM huge", "more than 256 MB")
	f.says("SELECT zeroblob(1e8)", "too big")
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := Query(ctx, Request{Workspace: f.path, SQL: "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n", Limit: 2000})
	if err == nil || !strings.Contains(err.Error(), "too long") {
		t.Error(err)
	}
}

func TestRunningOutOfMemoryIsAnError(t *testing.T) {
	err := withDB(t.Context(), 8<<20, func(d db) error {
		return d.each("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n) SELECT i, zeroblob(1e6) FROM n ORDER BY -i", func(*sqlite3.Stmt) {})
	})
	if !errors.Is(err, sqlite3.NOMEM) {
		t.Error(err)
	}
}

func TestADatabaseIsLeftAsItWas(t *testing.T) {
	f := newFolder(t, "orders.csv", "id\n9\n", "notes.db", "plain text")
	file := filepath.Join(f.path, "shop.sqlite")
	conn, err := sqlite3.Open(file)
	f.must(err)
	f.must(conn.Exec(`PRAGMA journal_mode = wal; CREATE TABLE orders (id INTEGER, item VARCHAR(9), photo);
		INSERT INTO orders VALUES (1, 'Tea', x'0102'), (2, 'Jam', NULL); CREATE VIEW firsts AS SELECT min(id) id FROM orders`))
	f.must(conn.Close())
	before, _ := os.ReadFile(file)
	f.gives(
		".schema", "orders(id)\n e.g. 9\nshop_orders(id, item, photo)\n e.g. 1, 'Tea', <2 bytes>\nfirsts(id)\n e.g. 1",
		"SELECT o.id, f.id FROM shop.orders s, orders o, firsts f WHERE item = 'tea'", "id,id\n9,1")
	after, _ := os.ReadFile(file)
	if files, _ := os.ReadDir(f.path); !bytes.Equal(before, after) || len(files) != 3 {
		t.Errorf("it changed, or left files: %v", files)
	}
	f.put("shop.sqlite-wal", "changes")
	f.says("SELECT * FROM firsts", "shop.sqlite-wal is not read")
	f.put("shop.sqlite", string(before[:200]))
	f.says(".schema", "orders(id)", "shop: ", "malformed")
}

func TestExist(t *testing.T) {
	for _, c := range []struct {
		name, content string
		want          bool
	}{
		{"data/a.CSV", "x\n", true}, {"a.json", "\uFEFF [\n{}]", true}, {"a.json", "{}\n{}\n", true}, {"a.jsonl", "{}", true},
		{"package.json", `{"a":[{}]}`, false}, {"a.json", "[1]", false}, {"Thumbs.db", "x", false}, {"secrets.csv", "x\n", false},
	} {
		if got := Exist(t.Context(), newFolder(t, c.name, c.content).path); got != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func BenchmarkAMillionRows(b *testing.B) {
	var text strings.Builder
	text.WriteString("id,day,region,units,price\n")
	for i := range 1_000_000 {
		fmt.Fprintf(&text, "%d,2024-%02d-%02d,region %d,%d,%d.%02d\n", i, i%12+1, i%28+1, i%5, i%17, i%300, i%100)
	}
	f := newFolder(b, "sales.csv", text.String())
	for name, sql := range map[string]string{"group": "SELECT region, sum(units * price) FROM sales GROUP BY 1", "schema": ".schema"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				f.says(sql, "region 0")
			}
		})
	}
}

func BenchmarkExistAmong100000Files(b *testing.B) {
	f := newFolder(b)
	for i := range 100_000 {
		f.put(fmt.Sprintf("%d/%d/%d.go", i/2000, i/50%40, i%50), "")
	}
	for b.Loop() {
		Exist(b.Context(), f.path)
	}
}
