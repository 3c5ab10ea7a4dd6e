package dialect

const (
	dsmlCalls    = "<｜DSML｜function_calls>"
	dsmlCallsEnd = "</｜DSML｜function_calls>"
	dsmlCall     = "<｜DSML｜invoke name="
	dsmlCallEnd  = "</｜DSML｜invoke>"
	dsmlValue    = "<｜DSML｜parameter name="
	dsmlValueEnd = "</｜DSML｜parameter>"
)

// DeepSeek 3.2: <｜DSML｜invoke name="read_file"><｜DSML｜parameter name="path" string="true">a.go</｜DSML｜parameter>…
var dsml = dialect{
	name:  "dsml",
	opens: []string{dsmlCalls, dsmlCall},
	inner: []string{dsmlValue},
	marks: []string{dsmlCallsEnd, dsmlCallEnd, dsmlValueEnd},
	read:  readDSML,
}

var dsmlTags = tags{
	opens:  dsmlValue,
	closes: dsmlValueEnd,
	ends:   []string{dsmlCallEnd, dsmlCallsEnd},
	next:   []string{dsmlCall, dsmlCalls},
	key: func(c *cursor) (string, bool, bool) {
		c.eat(`"`)
		key := c.word()
		c.pass(`"`)
		isText := c.eat(`string="true"`)
		c.eat(`string="false"`)
		return key, isText, key != "" && c.eat(">")
	},
}

func readDSML(c *cursor) error {
	if c.pass(dsmlCalls); !c.eat(dsmlCall) {
		return errOther
	}
	name := inTag(c, c.name)
	if name == "" {
		return c.expected("a tool's name in the invoke tag")
	}
	return c.taggedArguments(name, &dsmlTags)
}
