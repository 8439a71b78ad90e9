//! Boxes in columns from left to right, so that the HTML page needs no Graphviz.
//!
//! A stage has columns of its own. An arrow that skips a column gets a slot in it, and so passes
//! between the boxes there.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::diagram::{Arrow, Diagram};

const COLUMN_GAP: f64 = 64.0;
const ROW_GAP: f64 = 14.0;
const SWEEPS: usize = 9;

pub(super) struct Layout {
    /// One for each node, and after them those that arrows pass through.
    slots: Vec<Slot>,
    /// Where the arrows from a node pass a column. They share the slot, and part only at their ends.
    passes: FxHashMap<(usize, usize), usize>,
    /// The left and the right of each column.
    columns: Vec<Range<f64>>,
    pub(super) width: f64,
    pub(super) height: f64,
}

#[derive(Clone, Default)]
struct Slot {
    column: usize,
    height: f64,
    middle: f64,
    before: Vec<usize>,
    after: Vec<usize>,
}

impl Layout {
    /// `sizes` has the width and the height of each node.
    pub(super) fn new(diagram: &Diagram, sizes: &[(f64, f64)]) -> Self {
        let columns = columns(diagram);
        let mut widths = vec![0.0_f64; columns.iter().max().map_or(0, |last| last + 1)];
        let mut slots = Vec::new();
        for (&column, &(width, height)) in columns.iter().zip(sizes) {
            widths[column] = widths[column].max(width);
            slots.push(Slot { column, height, ..Slot::default() });
        }
        let extents = widths.iter().scan(0.0, |left, width| {
            let extent = *left..*left + width;
            *left = extent.end + COLUMN_GAP;
            Some(extent)
        });
        let columns = extents.collect_vec();
        let width = columns.last().map_or(0.0, |last| last.end);
        let mut layout = Self { slots, passes: FxHashMap::default(), columns, width, height: 0.0 };
        diagram.arrows.iter().for_each(|arrow| layout.link(arrow));
        layout.arrange();
        layout
    }

    /// The left and the right of a node's column, and the node's middle.
    pub(super) fn place(&self, node: usize) -> (Range<f64>, f64) {
        (self.columns[self.slots[node].column].clone(), self.slots[node].middle)
    }

    /// The places that an arrow goes by, with its two ends.
    pub(super) fn route(&self, arrow: &Arrow) -> Vec<(Range<f64>, f64)> {
        let passes = self.skipped(arrow).map(|column| self.passes[&(arrow.from, column)]);
        [arrow.from].into_iter().chain(passes).chain([arrow.to]).map(|slot| self.place(slot)).collect()
    }

    fn skipped(&self, arrow: &Arrow) -> Range<usize> {
        self.slots[arrow.from].column + 1..self.slots[arrow.to].column
    }

    fn link(&mut self, arrow: &Arrow) {
        let mut way = vec![arrow.from];
        for column in self.skipped(arrow) {
            way.push(*self.passes.entry((arrow.from, column)).or_insert_with(|| {
                self.slots.push(Slot { column, ..Slot::default() });
                self.slots.len() - 1
            }));
        }
        for (from, to) in way.into_iter().chain([arrow.to]).tuple_windows() {
            self.slots[from].after.push(to);
            self.slots[to].before.push(from);
        }
    }

    /// Sweeps to and fro, moving each slot towards those that it is linked with.
    fn arrange(&mut self) {
        let mut columns = vec![Vec::new(); self.columns.len()];
        self.slots.iter().enumerate().for_each(|(at, slot)| columns[slot.column].push(at));
        for sweep in 0..SWEEPS {
            for column in &mut columns {
                for &at in &*column {
                    let slot = &self.slots[at];
                    let linked = if sweep % 2 == 0 { &slot.before } else { &slot.after };
                    if !linked.is_empty() {
                        let sum: f64 = linked.iter().map(|&other| self.slots[other].middle).sum();
                        self.slots[at].middle = sum / linked.len() as f64;
                    }
                }
                column.sort_by(|&a, &b| self.slots[a].middle.total_cmp(&self.slots[b].middle));
                self.spread(column);
            }
            columns.reverse();
        }
        let top = self.slots.iter().map(|slot| slot.middle - slot.height / 2.0).fold(f64::INFINITY, f64::min);
        self.slots.iter_mut().for_each(|slot| slot.middle -= top);
        self.height = self.slots.iter().map(|slot| slot.middle + slot.height / 2.0).fold(0.0, f64::max);
    }

    /// Keeps the slots of a column apart. Each run of those that touch is centred on where they want to be.
    fn spread(&mut self, column: &[usize]) {
        let offsets = column.iter().scan(0.0, |top, &at| {
            let height = self.slots[at].height;
            *top += height + ROW_GAP;
            Some(*top - height / 2.0)
        });
        let offsets = offsets.collect_vec();
        // The sum of the shifts that its slots want, and their number.
        let mut runs: Vec<(f64, usize)> = Vec::new();
        let shift = |(sum, count): (f64, usize)| sum / count as f64;
        for (&at, offset) in column.iter().zip(&offsets) {
            let mut run = (self.slots[at].middle - offset, 1);
            while let Some(above) = runs.pop_if(|above| shift(*above) > shift(run)) {
                run = (run.0 + above.0, run.1 + above.1);
            }
            runs.push(run);
        }
        let shifts = runs.into_iter().flat_map(|run| std::iter::repeat_n(shift(run), run.1));
        for ((&at, offset), shift) in column.iter().zip(offsets).zip(shifts) {
            self.slots[at].middle = offset + shift;
        }
    }
}

/// Each node is right of all that leads to it, and of every earlier stage.
fn columns(diagram: &Diagram) -> Vec<usize> {
    let sources = diagram.arrows.iter().map(|arrow| (arrow.to, arrow.from)).into_group_map();
    let (mut columns, mut first, mut stage) = (Vec::<usize>::new(), 0, None);
    for (at, node) in diagram.nodes.iter().enumerate() {
        if stage.replace(node.stage) != Some(node.stage) {
            first = columns.iter().max().map_or(0, |last| last + 1);
        }
        let after = sources.get(&at).into_iter().flatten().filter_map(|&from| Some(columns.get(from)? + 1));
        let column = after.fold(first, usize::max);
        columns.push(column);
    }
    columns
}
