package expr

import (
	"skillrun/internal/base/value/exact"
	"skillrun/internal/lang/schema"
)

// approximationCost pays for a power or a logarithm, which may be worked out by a series.
const approximationCost = 100

// operate applies an operation of package exact to two arguments.
func (f *frame) operate(args []any, operation func(a, b exact.Number) (exact.Number, error)) any {
	return f.number(f.checked(operation(f.exact(args[0]), f.exact(args[1]))))
}

// calculate is operate with a quick way for short numbers.
func (f *frame) calculate(
	args []any,
	quick func(a, b smallDecimal) smallDecimal,
	operation func(a, b exact.Number) (exact.Number, error),
) any {
	a, aIsShort := toSmallDecimal(args[0])
	b, bIsShort := toSmallDecimal(args[1])
	if aIsShort && bIsShort {
		return quick(a, b).number()
	}
	return f.operate(args, operation)
}

func add(f *frame, args []any) any {
	left, leftIsText := args[0].(string)
	right, rightIsText := args[1].(string)
	switch {
	case !leftIsText && !rightIsText:
		return f.calculate(args, smallDecimal.plus, exact.Number.Add)
	case leftIsText && rightIsText:
		return left + right
	case leftIsText && f.node.args[1].unit == durationUnit:
		return f.shift(0, args[0], f.exact(args[1]))
	case rightIsText && f.node.args[0].unit == durationUnit:
		return f.shift(1, args[1], f.exact(args[0]))
	}
	return f.fail("text and a number cannot be added; %s", mixedSumCure)
}

const (
	mixedSumCure       = `use string(…) to join them, float(…) to add them, or add_date(date, "1d") to move a date`
	textDifferenceCure = `use float(…) for a number, date(a) - b for times, days_between(from, to) for dates, ` +
		`or add_date(date, "-1d") to move a date`
)

func subtract(f *frame, args []any) any {
	_, leftIsText := args[0].(string)
	_, rightIsText := args[1].(string)
	switch {
	case !leftIsText && !rightIsText:
		return f.calculate(args, smallDecimal.minus, exact.Number.Sub)
	case !rightIsText && f.node.args[1].unit == durationUnit:
		return f.shift(0, args[0], f.exact(args[1]).Neg())
	case leftIsText && rightIsText && f.node.unit == durationUnit:
		return difference(f.momentOf(1, args[1]), f.momentOf(0, args[0]))
	}
	return f.fail("text cannot be subtracted; %s", textDifferenceCure)
}

func multiply(f *frame, args []any) any {
	return f.calculate(args, smallDecimal.times, exact.Number.Mul)
}

func divide(f *frame, args []any) any { return f.operate(args, exact.Number.Div) }

func remainder(f *frame, args []any) any { return f.operate(args, exact.Number.Rem) }

func power(f *frame, args []any) any {
	// Squares and cubes are common, and take only a multiplication or two.
	times, whole := wholeNumber(args[1])
	if (!whole || times < -4 || times > 4) && !f.spend(approximationCost) {
		return nil
	}
	return f.operate(args, exact.Number.Pow)
}

func arithmeticType(args []*schema.Type) *schema.Type {
	kind := schema.Integer
	for _, t := range args {
		kind |= kindOfType(t) & schema.Number
	}
	return schema.Of(kind)
}

// termKinds is what + or - can give, where texts is what it gives for two texts.
func termKinds(n *node, args []*schema.Type, texts schema.Kind) schema.Kind {
	var kind schema.Kind
	if args[0].May(schema.Number) && args[1].May(schema.Number) {
		kind |= arithmeticType(args).Kind
	}
	if args[0].May(schema.String) && args[1].May(schema.String) {
		kind |= texts
	}
	if args[0].May(schema.String) && n.args[1].unit == durationUnit ||
		args[1].May(schema.String) && n.args[0].unit == durationUnit && n.fn.name == "+" {
		kind |= schema.String
	}
	return kind
}

func sumType(c *checker, n *node, args []*schema.Type) *schema.Type {
	if kind := termKinds(n, args, schema.String); kind != 0 {
		return schema.Of(kind)
	}
	return c.report(n.at, ruleType, mixedSumCure, "%s is %s and %s is %s, so they cannot be added", n.args[0], args[0], n.args[1], args[1])
}

func differenceType(c *checker, n *node, args []*schema.Type) *schema.Type {
	var texts schema.Kind
	if n.unit == durationUnit {
		texts = schema.Number
	}
	if kind := termKinds(n, args, texts); kind != 0 {
		return schema.Of(kind)
	}
	return c.report(
		n.at,
		ruleType,
		textDifferenceCure,
		"%s is %s and %s is %s, so they cannot be subtracted",
		n.args[0],
		args[0],
		n.args[1],
		args[1],
	)
}

// total adds numbers exactly.
func (f *frame) total(numbers []any) exact.Number {
	sum := exact.Int(0)
	var byPlaces [shortDigits + 1]int64
	for _, number := range numbers {
		if s, ok := toSmallDecimal(number); ok {
			byPlaces[s.places] += s.units
			continue
		}
		sum = f.checked(sum.Add(f.exact(number)))
		if f.failed() {
			break
		}
	}
	for places, units := range byPlaces {
		if units != 0 {
			sum = f.checked(sum.Add(exact.Decimal(units, places)))
		}
	}
	return sum
}
