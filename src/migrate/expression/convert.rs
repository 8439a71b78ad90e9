//! The conversions that 0.11 made unasked, written out where 0.12 would give another value.

use crate::{
    diagnostic::{Finding, Rule, Severity},
    eval::{legacy::Kind, parse_bool},
    migrate::{
        code::{Binding, Code, Want},
        rewriter::Rewriter,
        shape::{Shape, Traits},
    },
    source::Span,
};

impl Rewriter<'_> {
    pub(in crate::migrate) fn convert(&self, code: Code, want: &Want) -> Code {
        if *want == Want::Exact && code.shape.all_traits().contains(Traits::REMOTE) {
            self.demands.borrow_mut().outputs = true;
        }
        match want {
            Want::Keep => code,
            Want::List(_) | Want::Set(_) | Want::Map(_) => self.collection(code, want),
            Want::Exact if code.shape.is_collection() => self.exact_collection(code),
            _ if code.shape.is_collection() => {
                self.demand(&code.shape, want, code.span);
                code
            }
            Want::Text | Want::Path => self.text(code),
            Want::Exact => self.exact_scalar(code, Traits::empty()),
            Want::Number => self.number(code),
            Want::Bool => self.boolean(code),
        }
    }

    /// Asks the places where the scalars in `shape` are stored to suit `want`.
    pub(in crate::migrate) fn demand(&self, shape: &Shape, want: &Want, span: Span) {
        shape.members().for_each(|member| self.demand(member, want.member(), span));
        let mut demands = self.demands.borrow_mut();
        let (places, cause) = match want {
            Want::Exact | Want::Bool if shape.has(Traits::NUMBER) => (&mut demands.strings, "a number"),
            Want::Exact if shape.has(Traits::BOOL) => (&mut demands.strings, "a boolean"),
            Want::Text | Want::Exact | Want::Number if shape.has(Traits::FLAG) => {
                (&mut demands.digits, "true or false, where 0.11 had \"1\" or \"0\"")
            }
            _ => return,
        };
        places.extend(&shape.origins);
        // Once the demand is met, the next round does not get here.
        let message = format!("on 0.12 this may hold {cause}, and its source cannot be rewritten");
        self.warn(Rule::ChangedValue, span, message, "look in the plan for a number or boolean that changes");
    }

    /// Notes that the members of the variables behind `shape` are scalars.
    pub(super) fn used_as_scalar(&self, shape: &Shape) {
        self.demands.borrow_mut().flat.extend(&shape.inputs);
    }

    fn collection(&self, mut code: Code, want: &Want) -> Code {
        let (line_break, member) = (self.line_break, code.shape.member());
        match want {
            // 0.11 holds a map as a list of one.
            Want::List(_) | Want::Set(_) if code.kind == Kind::Map => {
                code = Code::new(format!("[{}]", code.text), Shape::list(code.shape), code.span);
            }
            Want::Map(_) if code.kind == Kind::List && member.entries.is_some() => {
                code = Code::new(format!("merge({}...)", code.followed(line_break)), member, code.span);
            }
            Want::List(_) => self.check_order(&code),
            _ => {}
        }
        if matches!(want.member(), Want::Text | Want::Number | Want::Bool) {
            self.used_as_scalar(&code.shape.member());
        }
        self.demand(&code.shape, want, code.span);
        code
    }

    fn exact_collection(&self, code: Code) -> Code {
        let member = code.shape.member();
        let is_providers = member.has(Traits::NUMBER | Traits::BOOL) && member.origins.is_empty();
        if is_providers && code.kind == Kind::List && !member.is_collection() {
            let text = format!("[for item in {} : tostring(item)]", code.text);
            return Code::new(text, Shape::list(member.stringified()).with(code.shape.traits), code.span);
        }
        self.demand(&code.shape, &Want::Exact, code.span);
        code
    }

    fn text(&self, code: Code) -> Code {
        self.used_as_scalar(&code.shape);
        if code.kind == Kind::Float {
            self.check_float_text(&code);
        }
        self.digits(code, &Want::Text)
    }

    /// `also` names further traits that call for `tostring`.
    pub(super) fn exact_scalar(&self, code: Code, also: Traits) -> Code {
        if let Some(literal) = code.literal.as_ref().filter(|_| !code.shape.has(Traits::STRING)) {
            return Code::string(literal, code.span);
        }
        let code = self.digits(code, &Want::Exact);
        if !code.shape.has(Traits::NUMBER | Traits::BOOL | also) {
            return code;
        }
        code.inside("tostring", code.shape.clone().stringified(), self.line_break)
    }

    /// Turns a flag into what 0.11 had for it.
    fn digits(&self, code: Code, want: &Want) -> Code {
        if !code.shape.has(Traits::FLAG) {
            return code;
        }
        let may_be_text = code.shape.has(Traits::SETTABLE) && *want != Want::Number;
        // Once it is spelled, nothing tells it from a "true" that was given as a string.
        if !code.shape.is_pure_flag() || (may_be_text && code.shape.has(Traits::SPELLED)) {
            let flags =
                Shape { traits: Traits::FLAG, origins: code.shape.origins.clone(), ..Shape::default() };
            self.demand(&flags, want, code.span);
            return code;
        }
        match (&code.literal, want) {
            (Some(digit), Want::Number) => return Code::integer((digit == "1").into(), code.span),
            (Some(digit), _) => return Code::string(digit, code.span),
            (None, Want::Number) => {}
            (None, _) if may_be_text => {
                let value = code.operand(Binding::Comparison);
                let text = format!(r#"{value} == true ? "1" : {value} == false ? "0" : {value}"#);
                let either = Code::new(text, Shape::unseen_string(), code.span).bound(Binding::Conditional);
                return Code { is_broken: code.is_broken, ..either };
            }
            (None, _) if code.shape.has(Traits::NOT_SHOWN) => self.note_quoted_flags(code.span),
            (None, _) => {}
        }
        let (results, ty) =
            if *want == Want::Number { ("1 : 0", Traits::NUMBER) } else { (r#""1" : "0""#, Traits::STRING) };
        let text = format!("{} ? {results}", code.operand(Binding::Or));
        Code { is_broken: code.is_broken, ..Code::new(text, ty, code.span).bound(Binding::Conditional) }
    }

    fn note_quoted_flags(&self, span: Span) {
        let message = r#"a bare true or false was "1" or "0" here, which the rewrite keeps"#;
        let finding = Finding::new(Rule::KeptQuirk, Severity::Note, message).at(span);
        let hinge = r#"no other caller that passes "true" or "false" in quotes, which stayed as it was"#;
        self.report(Finding { hinge: Some(hinge.into()), ..finding });
    }

    fn number(&self, mut code: Code) -> Code {
        self.used_as_scalar(&code.shape);
        if code.literal.is_none() && code.shape.has(Traits::STRING | Traits::NOT_SHOWN | Traits::UNKNOWN) {
            code.shape.traits |= Traits::NEGATIVE;
        }
        if code.shape.has(Traits::RADIX) {
            let parsed = code.literal.as_deref().and_then(|text| match text.strip_prefix("0x") {
                Some(digits) => i64::from_str_radix(digits, 16).ok(),
                None => i64::from_str_radix(text, 8).ok(),
            });
            if let Some(value) = parsed {
                return Code::integer(value, code.span);
            }
            let message =
                "this may be a number with a leading zero, which 0.11 read as octal and 0.12 does not";
            self.warn(Rule::ChangedValue, code.span, message, "write that value in decimal");
        }
        self.digits(code, &Want::Number)
    }

    fn boolean(&self, code: Code) -> Code {
        self.used_as_scalar(&code.shape);
        match code.literal.as_deref() {
            Some("true" | "false") => return code,
            Some("") => return Code::bool(false, code.span),
            Some(text) if let Some(truth) = parse_bool(text) => return Code::bool(truth, code.span),
            _ => {}
        }
        if code.shape.is_only(Traits::NUMBER) {
            let text = format!("{} != 0", code.operand(Binding::Comparison));
            return Code {
                text,
                shape: Traits::BOOL.into(),
                binding: Binding::Equality,
                literal: None,
                ..code
            };
        }
        let function = match code.shape {
            _ if code.shape.has(Traits::CASED) => "lower",
            _ if code.shape.has(Traits::NUMBER) => "tostring",
            _ => return code,
        };
        code.inside(function, Traits::STRING, self.line_break).inside("tobool", Traits::BOOL, self.line_break)
    }

    /// For a place that minds the order of a list.
    pub(in crate::migrate) fn check_order(&self, code: &Code) {
        if code.shape.has(Traits::UNORDERED) {
            let message =
                "this is a set, which 0.11 reads in the order of its hashes and 0.12 in sorted order";
            let help =
                "look in the plan for elements that swap places, and list them in the old order if any do";
            self.warn(Rule::SetOrder, code.span, message, help);
        }
    }

    pub(super) fn check_float_text(&self, code: &Code) {
        if code.shape.has(Traits::FRACTION) && code.literal.is_none() {
            let message = "0.12 works this out with more digits than 0.11, and never prints an exponent";
            let help = "look in the plan for a number that changes in its last digits; format() can round it";
            self.warn(Rule::ChangedValue, code.span, message, help);
        }
    }
}
