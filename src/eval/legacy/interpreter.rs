//! One string of HIL.
//!
//! Terraform goes over it four times, and a fault in an earlier [`Phase`] hides those of a later one.
//! We go over it once, and keep the fault that Terraform would have met first.

use super::{
    functions::{self, Function},
    index,
    kind::Kind,
    operators::{self, opaque_from},
    stop::{OpResult, Stop, is_too_large},
    text::Text,
};
use crate::{
    eval::{EvalError, EvalErrorKind, EvalResult, Scope},
    source::Span,
    syntax::{BinaryOperator, Call, Expr, ExprKind, Part, Reference, Step, StepKind, UnaryOperator},
    value::{Trace, Type, Value},
};

pub(super) fn interpret(expr: &Expr, scope: &dyn Scope) -> EvalResult {
    let mut interpreter = Interpreter { scope, fault: None, halt: None };
    let result = interpreter.expr(expr)?;
    interpreter.fault.map_or(Ok(result.value), |(_, fault)| Err(fault))
}

/// The passes after the first, which resolves references and whose faults end ours at once.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Phase {
    Names,
    Types,
    Run,
}

struct Interpreter<'a> {
    scope: &'a dyn Scope,
    fault: Option<(Phase, EvalError)>,
    /// The first unknown. Terraform stops running there, and we go on only to find the other causes.
    halt: Option<Trace>,
}

struct Operand {
    /// What the type check takes it for, which may be a list even though the value is unknown.
    kind: Kind,
    /// Means nothing once there is a fault.
    value: Value,
    span: Span,
    /// The run reaches the end of this operand, and so converts it.
    is_reached: bool,
}

type Evaluated = EvalResult<Operand>;

impl Interpreter<'_> {
    fn expr(&mut self, expr: &Expr) -> Evaluated {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Bool(bool) => Ok(self.given((*bool).into(), span)),
            ExprKind::Integer(integer) => Ok(self.given((*integer).into(), span)),
            ExprKind::Float(float) => Ok(self.given((*float).into(), span)),
            ExprKind::String(text) => Ok(self.given(text.clone().into(), span)),
            ExprKind::Template(parts) => self.template(parts, span),
            ExprKind::Reference(reference) => self.reference(reference, span),
            ExprKind::Call(call) => self.call(call, span),
            ExprKind::Parentheses(inner) => self.expr(inner),
            ExprKind::Unary(operator, operand) => self.unary(*operator, operand, span),
            ExprKind::Binary(operator, operands) => {
                let operands = [self.expr(&operands[0])?, self.expr(&operands[1])?];
                Ok(self.binary(*operator, operands, span))
            }
            ExprKind::Conditional(operands) => self.conditional(operands, span),
            _ => Err(not_in_this_release(span)),
        }
    }

    fn template(&mut self, parts: &[Part], span: Span) -> Evaluated {
        if let [Part::Interpolation(inner, _)] = parts {
            let inner = self.expr(inner)?;
            return Ok(self.lone_interpolation(inner, span));
        }
        let mut pieces = Vec::with_capacity(parts.len());
        for part in parts {
            pieces.push(match part {
                Part::Text(text, span) => self.given(text.clone().into(), *span),
                Part::Interpolation(inner, _) => self.expr(inner)?,
                Part::If { .. } | Part::For { .. } => return Err(not_in_this_release(span)),
            });
        }
        let kind = self.expect_all(&mut pieces, Kind::String, Kind::String, "a part of a string");
        let pieces: Vec<Value> = pieces.into_iter().map(|piece| piece.value).collect();
        let whole = self.apply(kind, Kind::String, &pieces, span, || {
            let mut text = Text::default();
            pieces.iter().try_for_each(|piece| text.push(piece))?;
            Ok(text.finish(|| opaque_from(Type::String, &pieces, "interpolation")))
        });
        self.scope.texts().inspect(|texts| texts.note(&whole.value, pieces));
        Ok(whole)
    }

    fn lone_interpolation(&mut self, mut inner: Operand, span: Span) -> Operand {
        if matches!(inner.kind, Kind::Integer | Kind::Float | Kind::Bool) {
            self.expect(&mut inner, Kind::String, "an interpolation");
            inner.kind = Kind::String;
        }
        let value = match (&inner.value, Kind::eventual(&inner.value)) {
            (Value::Unknown(_), Kind::String | Kind::List | Kind::Map | Kind::Any) => inner.value,
            (value, eventual) => match value.trace() {
                Some(trace) if eventual.is_collection() || eventual == Kind::Any => {
                    Value::unknown(eventual.ty(), trace)
                }
                Some(trace) => Value::unknown(Type::String, trace),
                None => inner.value,
            },
        };
        self.operand(inner.kind, value, span)
    }

    fn reference(&mut self, reference: &Reference, span: Span) -> Evaluated {
        match self.scope.resolve(reference, span)? {
            (value, []) => Ok(self.given(value, span)),
            (value, [Step { kind: StepKind::Index(key), .. }]) => {
                let target = self.given(value, span);
                let key = self.expr(key)?;
                // Only a module's argument is a written list that keeps its unknowns.
                Ok(self.index(target, key, reference.root == "var", span))
            }
            (_, [step, ..]) => Err(not_in_this_release(step.span)),
        }
    }

    fn index(&mut self, target: Operand, mut key: Operand, is_spliced: bool, span: Span) -> Operand {
        let mut kind = Kind::Unknown;
        if target.kind != Kind::Unknown && key.kind != Kind::Unknown {
            match target.kind {
                Kind::List => self.expect(&mut key, Kind::Integer, "the index of a list"),
                _ => self.expect(&mut key, Kind::String, "a key"),
            }
            match index::element_kind(&target.value) {
                Ok(element) => kind = element,
                Err(message) => self.refuse(Phase::Types, EvalError::invalid(span, message)),
            }
        }
        let operands = [target.value, key.value];
        // Nothing else can see into a partial value, so only here does one not make the result unknown.
        let is_blind = operands.iter().any(|operand| matches!(operand, Value::Unknown(_)));
        let result = match &operands[0] {
            Value::Unknown(unknown) if unknown.ty.element().is_primitive() => Kind::String,
            _ => kind,
        };
        self.apply(kind, result, if is_blind { &operands } else { &[] }, span, || {
            index::element(&operands[0], &operands[1], is_spliced)
        })
    }

    fn call(&mut self, call: &Call, span: Span) -> Evaluated {
        let mut arguments = Vec::with_capacity(call.arguments.len());
        for argument in &call.arguments {
            arguments.push(self.expr(argument)?);
        }
        let Some(function) = functions::find(&call.name.text) else {
            let unknown = EvalErrorKind::UnknownFunction(call.name.text.clone());
            self.refuse(Phase::Names, EvalError::new(call.name.span, unknown));
            return Ok(self.given(Value::NULL, span));
        };
        Ok(self.call_with(function, arguments, span))
    }

    fn call_with(&mut self, function: &Function, mut arguments: Vec<Operand>, span: Span) -> Operand {
        let (name, signature) = (function.name, &function.signature);
        if let Some(message) = signature.miscount(name, arguments.len()) {
            self.refuse(Phase::Names, EvalError::invalid(span, message));
        }
        let mut kind = signature.result;
        for (at, (argument, wanted)) in arguments.iter_mut().zip(signature.kinds()).enumerate() {
            if argument.kind == Kind::Unknown && wanted != Kind::Any {
                kind = Kind::Unknown;
                break;
            }
            self.expect(argument, wanted, format_args!("argument {} of {name}()", at + 1));
        }
        let arguments: Vec<Value> = arguments.into_iter().map(|argument| argument.value).collect();
        let files = self.scope.files();
        let result =
            self.apply(kind, signature.result, &arguments, span, || function.call(&arguments, files));
        self.scope.texts().inspect(|texts| texts.note_call(name, &arguments, &result.value));
        result
    }

    /// HIL reads `-x` as `0 - x`, and `!x` as `false == x`.
    fn unary(&mut self, operator: UnaryOperator, operand: &Expr, span: Span) -> Evaluated {
        let (left, operator) = match operator {
            UnaryOperator::Negate => (0_i64.into(), BinaryOperator::Subtract),
            UnaryOperator::Not => (false.into(), BinaryOperator::Equal),
        };
        let operands = [self.given(left, span), self.expr(operand)?];
        Ok(self.binary(operator, operands, span))
    }

    fn binary(&mut self, operator: BinaryOperator, mut operands: [Operand; 2], span: Span) -> Operand {
        let (wanted, result) = operators::kinds(operator, operands[0].kind, operands[1].kind);
        let kind = self.expect_all(&mut operands, wanted, result, "this operand");
        if kind != Kind::Unknown
            && let Some(message) = operators::refusal(operator, wanted)
        {
            self.refuse(Phase::Types, EvalError::invalid(span, message));
        }
        let operands = operands.map(|operand| operand.value);
        self.apply(kind, result, &operands, span, || operators::apply(operator, wanted, &operands))
    }

    fn conditional(&mut self, [condition, then, otherwise]: &[Expr; 3], span: Span) -> Evaluated {
        let operands = [self.expr(condition)?, self.expr(then)?, self.expr(otherwise)?];
        Ok(self.choose(operands, span))
    }

    fn choose(&mut self, [mut condition, mut then, mut otherwise]: [Operand; 3], span: Span) -> Operand {
        let mut kind = Kind::Unknown;
        if condition.kind != Kind::Unknown {
            self.expect(&mut condition, Kind::Bool, "a condition");
            let (first, second) = (then.kind.as_scalar(), otherwise.kind.as_scalar());
            let is_typed = first != Kind::Unknown && second != Kind::Unknown;
            kind = if first == Kind::Unknown || (is_typed && first == Kind::String) { second } else { first };
            if first.is_collection() || (is_typed && second.is_collection()) {
                let message = "a conditional cannot choose between lists or maps in Terraform 0.11";
                self.refuse(Phase::Types, EvalError::invalid(span, message));
            } else if is_typed {
                self.expect(&mut then, kind, "like the other result, this one");
                self.expect(&mut otherwise, kind, "like the other result, this one");
            }
        }
        let operands = [condition.value, then.value, otherwise.value];
        let mut results = operands[1..].iter().map(Kind::eventual);
        let result = results.find(|result| *result != Kind::Any).unwrap_or(Kind::Any);
        self.apply(kind, result, &operands, span, || match &operands {
            [Value::Bool(true), chosen, _] | [Value::Bool(false), _, chosen] => Ok(chosen.clone()),
            [Value::Opaque(condition), then, otherwise] => {
                Ok(Value::either_branch(condition, then, otherwise))
            }
            _ => Err(Stop::Opaque),
        })
    }

    /// Converts every operand and answers `result`, unless one is unknown, which lets them all pass.
    fn expect_all(&mut self, operands: &mut [Operand], wanted: Kind, result: Kind, role: &str) -> Kind {
        if operands.iter().any(|operand| operand.kind == Kind::Unknown) {
            return Kind::Unknown;
        }
        for operand in operands {
            self.expect(operand, wanted, role);
        }
        result
    }

    fn expect(&mut self, operand: &mut Operand, wanted: Kind, role: impl std::fmt::Display) {
        if !operand.kind.converts_to(wanted) {
            let message = format!("{role} must be {wanted}, not {}", operand.kind);
            self.refuse(Phase::Types, EvalError::invalid(operand.span, message));
        } else if operand.kind != wanted {
            match wanted.convert(&operand.value) {
                Ok(Some(converted)) => operand.value = converted,
                Ok(None) => {}
                Err(stop) => operand.value = self.fail(stop, wanted, operand.span, operand.is_reached),
            }
        }
    }

    /// Runs an operation, unless one of the `operands` holds an unknown.
    fn apply(
        &mut self,
        kind: Kind,
        result: Kind,
        operands: &[Value],
        span: Span,
        run: impl FnOnce() -> OpResult,
    ) -> Operand {
        let value = if self.fault.is_some() {
            Value::NULL
        } else if let Some(trace) = Trace::join(operands.iter().filter_map(Value::trace)) {
            Value::unknown(result.ty(), trace)
        } else {
            match run() {
                Ok(value) if !is_too_large(&value) => value,
                Err(Stop::Opaque) => opaque_from(result.ty(), operands, "operator").into(),
                outcome => self.fail(outcome.err().unwrap_or(Stop::Limit), result, span, self.halt.is_none()),
            }
        };
        self.operand(kind, value, span)
    }

    /// What stands for the result of an operation that failed, or that would if the run reached it.
    fn fail(&mut self, stop: Stop, result: Kind, span: Span, is_reached: bool) -> Value {
        let fault = match (stop, &self.halt) {
            (_, Some(halt)) if !is_reached => return Value::unknown(result.ty(), halt.clone()),
            (Stop::Invalid(message), _) => EvalError::invalid(span, message),
            (Stop::ShortenedList(trace), _) => EvalError::new(span, EvalErrorKind::ShortenedList(trace)),
            (Stop::Limit | Stop::Opaque, _) => EvalError::too_large(span),
        };
        self.refuse(Phase::Run, fault);
        Value::NULL
    }

    fn refuse(&mut self, phase: Phase, fault: EvalError) {
        if self.fault.as_ref().is_none_or(|(earlier, _)| phase < *earlier) {
            self.fault = Some((phase, fault));
        }
    }

    fn given(&mut self, value: Value, span: Span) -> Operand {
        self.operand(Kind::of(&value), value, span)
    }

    fn operand(&mut self, kind: Kind, value: Value, span: Span) -> Operand {
        if let (Value::Unknown(unknown), None) = (&value, &self.halt) {
            self.halt = Some(unknown.trace.clone());
        }
        Operand { kind, value, span, is_reached: self.halt.is_none() }
    }
}

fn not_in_this_release(span: Span) -> EvalError {
    EvalError::invalid(span, "Terraform 0.11 has no such expression")
}
