//! Vertex inputs against the attributes of the streams.

use super::names::{self, Best, Fit};
use super::{Candidates, Field, InputLink, InputSource, Mismatch, Signature, Variable};
use crate::shader::{Input, Interface, Scalar, Type};
use crate::vertex::MAX_ATTRIBUTES;
use crate::{Attribute, Layout};

/// Checks a shader's vertex inputs against the streams of `signature`.
pub const fn check_inputs<'a>(
    interface: &Interface<'a>,
    signature: &Signature<'a>,
) -> Result<(), Mismatch<'a>> {
    let Some(streams) = signature.streams else { return Ok(()) };
    let matcher = attempt!(Matcher::new(interface.inputs, streams, signature.defaults));
    each!(_, input in interface.inputs => {
        let mut column = 0;
        while column < input.columns {
            attempt!(matcher.source(input, column));
            column += 1;
        }
    });
    Ok(())
}

pub(super) fn link<'a>(
    interface: &Interface<'a>,
    signature: &Signature<'a>,
) -> Result<Vec<InputLink>, Mismatch<'a>> {
    let Some(streams) = signature.streams else { return Ok(Vec::new()) };
    let matcher = Matcher::new(interface.inputs, streams, signature.defaults)?;
    let mut links = Vec::new();
    for (index, input) in interface.inputs.iter().enumerate() {
        for column in 0..input.columns {
            let source = matcher.source(input, column)?;
            links.push(InputLink { input: index, location: location_of(input, column), source });
        }
    }
    Ok(links)
}

/// An attribute, with the location that it has among all streams.
#[derive(Clone, Copy)]
struct Placed {
    stream: usize,
    attribute: usize,
    location: u32,
    /// One past its last location.
    end: u32,
}

struct Matcher<'a> {
    inputs: &'a [Input<'a>],
    streams: &'a [Layout<'a>],
    defaults: &'a [&'a str],
    table: [Placed; MAX_ATTRIBUTES],
    len: usize,
}

impl<'a> Matcher<'a> {
    /// Gives each attribute its location, counting on from one stream to the next.
    const fn new(
        inputs: &'a [Input<'a>],
        streams: &'a [Layout<'a>],
        defaults: &'a [&'a str],
    ) -> Result<Self, Mismatch<'a>> {
        let table = [Placed { stream: 0, attribute: 0, location: 0, end: 0 }; MAX_ATTRIBUTES];
        let mut this = Self { inputs, streams, defaults, table, len: 0 };
        let mut first = 0;
        each!(stream, layout in streams => {
            each!(attribute, described in layout.attributes => {
                let location = described.location_from(first);
                let end = location.saturating_add(described.format.locations());
                attempt!(this.add(Placed { stream, attribute, location, end }));
            });
            first = layout.next_location(first);
        });
        Ok(this)
    }

    const fn add(&mut self, new: Placed) -> Result<(), Mismatch<'a>> {
        if self.len == MAX_ATTRIBUTES {
            return Err(Mismatch::TooManyAttributes { limit: MAX_ATTRIBUTES as u32 });
        }
        each!(_, &old in self.placed() => {
            if new.location < old.end && old.location < new.end {
                let location = if new.location > old.location { new } else { old }.location;
                let fields = [self.field(old), self.field(new)];
                return Err(Mismatch::Overlap { fields, location });
            }
        });
        self.table[self.len] = new;
        self.len += 1;
        Ok(())
    }

    const fn source(&self, input: &Input<'a>, column: u32) -> Result<InputSource, Mismatch<'a>> {
        let found = if input.located {
            attempt!(self.by_location(input, column))
        } else {
            attempt!(self.by_name(input, column))
        };
        if let Some(placed) = found {
            attempt!(self.check_format(input, placed));
            return Ok(InputSource::Stream { stream: placed.stream, attribute: placed.attribute });
        }
        let (variable, streams) = (variable(input), self.streams);
        match self.default_for(input) {
            Best { winner: Some(index), rival: None, .. } => Ok(InputSource::Default(index)),
            Best { winner: Some(a), rival: Some(b), .. } => {
                let [a, b] = [self.defaults[a], self.defaults[b]];
                let fields = [Field { owner: "", name: a }, Field { owner: "", name: b }];
                Err(Mismatch::Ambiguous { variable, fields })
            }
            _ if input.located => {
                let location = location_of(input, column);
                Err(Mismatch::NoAttribute { variable, location, streams })
            }
            _ => Err(Mismatch::NoField { variable, candidates: Candidates::Streams(streams) }),
        }
    }

    const fn by_location(
        &self,
        input: &Input<'a>,
        column: u32,
    ) -> Result<Option<Placed>, Mismatch<'a>> {
        let first = self.at(input.location);
        if let Some(first) = first
            && names::fits(input.name, self.field(first).name)
        {
            attempt!(self.column_of(first, input, column));
        } else if let Some(named) = self.named(input).winner {
            return Err(Mismatch::Location {
                variable: variable(input),
                wanted: input.location,
                field: self.field(named),
                found: named.location,
                occupant: match first {
                    Some(first) => Some(self.field(first)),
                    None => None,
                },
            });
        }
        let location = location_of(input, column);
        let found = self.at(location);
        // A default stands in for a whole matrix, never for some of its columns.
        if found.is_some() != first.is_some() {
            let location = if first.is_some() { location } else { input.location };
            let (variable, streams) = (variable(input), self.streams);
            return Err(Mismatch::NoAttribute { variable, location, streams });
        }
        Ok(found)
    }

    const fn by_name(
        &self,
        input: &Input<'a>,
        column: u32,
    ) -> Result<Option<Placed>, Mismatch<'a>> {
        let best = self.named(input);
        let Some(first) = best.winner else { return Ok(self.unnamed_for(input, column)) };
        let field = self.field(first);
        if let Some(rival) = best.rival {
            let fields = [field, self.field(rival)];
            return Err(Mismatch::Ambiguous { variable: variable(input), fields });
        }
        each!(_, other in self.inputs => {
            if names::contested(input.name, other.name, field.name) {
                let variables = [variable(input), variable(other)];
                return Err(Mismatch::Contested { variables, field });
            }
        });
        Ok(Some(attempt!(self.column_of(first, input, column))))
    }

    /// Inputs that no name feeds take the spare unnamed attributes in order. If there are more of
    /// those than are needed, order does not say which to skip, so the input's location decides.
    const fn unnamed_for(&self, input: &Input<'a>, column: u32) -> Option<Placed> {
        if !self.needs_unnamed(input) {
            return None;
        }
        let (mut needed, mut position) = (0, column);
        each!(_, other in self.inputs => {
            if self.needs_unnamed(other) {
                needed += other.columns;
                if other.location < input.location {
                    position += other.columns;
                }
            }
        });
        let (mut spare, mut in_order) = (0, None);
        each!(_, &placed in self.placed() => {
            if self.is_spare(placed) {
                if spare == position {
                    in_order = Some(placed);
                }
                spare += 1;
            }
        });
        match self.at(location_of(input, column)) {
            _ if spare <= needed => in_order,
            Some(placed) if self.is_spare(placed) => Some(placed),
            _ => None,
        }
    }

    const fn needs_unnamed(&self, input: &Input<'a>) -> bool {
        !input.located
            && self.named(input).winner.is_none()
            && self.default_for(input).winner.is_none()
    }

    /// Whether the attribute has no name, and no located input reads it.
    const fn is_spare(&self, placed: Placed) -> bool {
        each!(_, input in self.inputs => {
            let end = location_of(input, input.columns);
            if input.located && input.location <= placed.location && placed.location < end {
                return false;
            }
        });
        self.field(placed).name.is_empty()
    }

    const fn check_format(&self, input: &Input<'a>, placed: Placed) -> Result<(), Mismatch<'a>> {
        let found = self.attribute(placed).format;
        // Both APIs complete a vector with z = 0 and w = 1, unless it holds doubles.
        let completed = input.components == 4
            && input.columns == 1
            && found.components() >= 2
            && !matches!(input.scalar, Scalar::F64);
        if found.scalar() as u8 == input.scalar as u8
            && (found.components() >= input.components || completed)
        {
            return Ok(());
        }
        let wanted = Type::Vector(input.scalar, input.components);
        Err(Mismatch::Format {
            variable: variable(input),
            wanted,
            field: self.field(placed),
            found,
        })
    }

    /// The first column of the field that best fits the input's name.
    const fn named(&self, input: &Input<'a>) -> Best<Placed> {
        let mut best = Best::NONE;
        each!(index, &placed in self.placed() => {
            if index == 0 || !self.same_field(self.table[index - 1], placed) {
                best.offer(Fit::of(input.name, self.field(placed).name).score(), placed);
            }
        });
        best
    }

    const fn default_for(&self, input: &Input<'a>) -> Best<usize> {
        let mut best = Best::NONE;
        each!(index, name in self.defaults => {
            best.offer(Fit::of(input.name, name).score(), index);
        });
        best
    }

    /// A column of the field that starts at `first`.
    const fn column_of(
        &self,
        first: Placed,
        input: &Input<'a>,
        column: u32,
    ) -> Result<Placed, Mismatch<'a>> {
        let mut found = 0;
        each!(_, &placed in self.placed() => {
            if placed.attribute >= first.attribute && self.same_field(first, placed) {
                if found == column {
                    return Ok(placed);
                }
                found += 1;
            }
        });
        let (variable, field) = (variable(input), self.field(first));
        Err(Mismatch::Columns { variable, wanted: input.columns, field, found })
    }

    const fn at(&self, location: u32) -> Option<Placed> {
        each!(_, &placed in self.placed() => {
            if placed.location == location {
                return Some(placed);
            }
        });
        None
    }

    const fn same_field(&self, a: Placed, b: Placed) -> bool {
        a.stream == b.stream && names::same(self.attribute(a).name, self.attribute(b).name)
    }

    const fn placed(&self) -> &[Placed] {
        self.table.split_at(self.len).0
    }

    const fn attribute(&self, placed: Placed) -> &'a Attribute<'a> {
        &self.streams[placed.stream].attributes[placed.attribute]
    }

    const fn field(&self, placed: Placed) -> Field<'a> {
        Field { owner: self.streams[placed.stream].name, name: self.attribute(placed).name }
    }
}

const fn variable<'a>(input: &Input<'a>) -> Variable<'a> {
    Variable { parent: "", name: input.name, origin: input.origin }
}

const fn location_of(input: &Input<'_>, column: u32) -> u32 {
    input.location + column * width(input.scalar, input.components)
}

/// The locations that a vector takes.
const fn width(scalar: Scalar, components: u32) -> u32 {
    if matches!(scalar, Scalar::F64) && components > 2 { 2 } else { 1 }
}
