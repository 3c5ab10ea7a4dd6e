package guard

import "cmp"

var (
	// namingSource captures a file that the user takes to be there already.
	namingSource = pattern(`^(please )?((read|open|fix|edit|summari[sz]e) |(copy|delete|remove)\b[^,.]*? (from|lines? of) |` +
		`(` + amendVerbs + `|` + tuneVerbs + `)\b[^,.]*? in )(the )?(file )?(?P<file>` + namedFile + `)`)
	// mayMakeIt matches a message in which the user may know that the file is not there.
	mayMakeIt = pattern(`\b(if|unless|whether|once|after|restore|recover|git|download|unzip|extract|create|generate|make|build|run|missing|exists?|found|errors?|fails?)\b`)

	failing = pattern(`\b(fails?|failing|crash(es|ing)|(stops with|ends with|gives|throws|raises) an? (\w+ )?(error|exception|traceback))\b|报错|崩溃|失败`)
	// wishing matches a failure that is wanted, and not reported.
	wishing = pattern(`\b(make|should|must|so that|to) (\S|[^.] )*\b(fails?|crashes|an? (\w+ )?(error|exception))\b|让|应该`)
)

// subject is what the user's messages are about, whether they ask or order.
type subject struct {
	source    string   // the file that the latest message opens by wanting read or mended
	named     []string // the files that it names
	broken    bool     // something is said to fail when it runs
	reckoning reckoning
}

func (s *subject) add(text string) {
	s.broken = s.broken || failing().MatchString(text) && !wishing().MatchString(text)
	s.reckoning = cmp.Or(reckoningIn(text), s.reckoning)
	s.source, s.named = "", fileNames(text) // a later message may put a name right
	if found := namingSource().FindStringSubmatch(text); found != nil && !mayMakeIt().MatchString(text) {
		s.source = found[namingSource().SubexpIndex("file")]
	}
}
