package job

// FoundNothingToDo reports whether a build that may change nothing has done so. That is no
// failure. A coder that has undone its work after a red gate has given up, which is one.
func (r Result) FoundNothingToDo(order Order) bool {
	return order.MayChangeNothing && r.Failure != nil && r.Failure.Class == NoDiff && r.Gate.Verdict != Failed
}
