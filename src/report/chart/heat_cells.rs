//! A heat map's cells. Where rows or steps are too many to see, a cell stands for several and keeps their peak.

use super::sheet::Plot;
use crate::format::{capitalised, number, utilisation};
use crate::metrics::result::RunResult;
use crate::metrics::result::SeriesRow;
use crate::report::at;
use crate::report::labels::partition_labels;
use crate::study::traffic::Traffic;
use crate::text::{printable, short_key};
use indexmap::IndexSet;

/// A lone hot cell of this size still catches the eye.
const SMALLEST_CELL_PIXELS: f64 = 3.0;
/// A row of this height can be told from its neighbours, and tapped, on a phone.
pub(super) const THINNEST_BAND_PIXELS: i32 = 8;
/// Where no key has this share of a cell's demand, its hottest is only the first among equals.
const LEAST_SHARE_TO_NAME: f64 = 0.02;

/// The busiest of the rows and steps that a cell covers.
#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    /// Units asked of one partition in one second.
    pub demand: f64,
    /// Over all that the cell covers.
    pub refusals: u64,
    /// The row and the step.
    source: Option<(usize, usize)>,
}

impl Cell {
    pub fn is_warm(&self, ceiling: f64) -> bool {
        self.demand > ceiling || self.refusals > 0
    }
}

pub(super) struct Cells {
    /// The columns' edges.
    pub xs: Vec<i32>,
    /// The bands' edges.
    pub ys: Vec<i32>,
    /// Band by band.
    cells: Vec<Cell>,
    column_s: f64,
    elapsed_s: f64,
}

pub(super) fn lane_count(rows: &[SeriesRow]) -> usize {
    rows.iter().map(|row| row.lane.saturating_add(row.lanes)).fold(1, usize::max)
}

impl Cells {
    pub fn new(traffic: &Traffic, elapsed_s: f64, plot: &Plot, most_cells: usize) -> Self {
        let (rows, step_s) = (&traffic.resource.series.rows, traffic.resource.series.step_s.max(1) as f64);
        let lanes = lane_count(rows);
        let steps = rows.iter().map(|row| traffic.direction.series(row).peak_demand.len()).fold(1, usize::max);
        let end_s = elapsed_s.max(1.0);
        let fitting =
            |count: usize, pixels: i32, cell: f64| (f64::from(pixels) / cell).clamp(1.0, count as f64) as usize;
        let mut cell_pixels = SMALLEST_CELL_PIXELS;
        let (steps_a_column, bands) = loop {
            let columns = fitting(steps, plot.x(end_s) - plot.area.left, cell_pixels);
            let bands = fitting(lanes, plot.area.height(), cell_pixels.max(THINNEST_BAND_PIXELS.into()));
            if columns * bands <= most_cells {
                break (steps.div_ceil(columns), bands);
            }
            cell_pixels += 1.0;
        };
        let (columns, lanes_a_band) = (steps.div_ceil(steps_a_column), lanes.div_ceil(bands));
        let bands = lanes.div_ceil(lanes_a_band);

        let mut cells = vec![Cell::default(); bands * columns];
        for (position, row) in rows.iter().enumerate() {
            let load = traffic.direction.series(row);
            let last_step = row.until_s.map_or(steps, |until_s| steps.min((until_s / step_s).ceil() as usize));
            for step in (row.from_s / step_s) as usize..last_step {
                for band in row.lane / lanes_a_band..row.lane.saturating_add(row.lanes).div_ceil(lanes_a_band) {
                    let (cell, demand) =
                        (&mut cells[band * columns + step / steps_a_column], at(&load.peak_demand, step));
                    cell.refusals = cell.refusals.saturating_add(at(&load.throttled, step));
                    if cell.source.is_none() || demand > cell.demand {
                        (cell.demand, cell.source) = (demand, Some((position, step)));
                    }
                }
            }
        }
        let column_s = steps_a_column as f64 * step_s;
        let mut xs: Vec<i32> = (0..=columns).map(|edge| plot.x((edge as f64 * column_s).min(end_s))).collect();
        // The last column may be a sliver of time, and the last band a sliver of lanes.
        xs[columns] = xs[columns].max(xs[columns - 1] + 1);
        let mut ys: Vec<i32> = (0..=bands).map(|edge| plot.y(edge as f64 * lanes_a_band as f64)).collect();
        ys[bands - 1] = ys[bands - 1].min(ys[bands] - 2);
        Self { xs, ys, cells, column_s, elapsed_s: end_s }
    }

    pub fn bands(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunks(self.xs.len() - 1)
    }

    /// The position of the busiest cell, a warm one for choice.
    fn worst(&self, ceiling: f64) -> usize {
        let worse_first =
            |a: &Cell, b: &Cell| b.is_warm(ceiling).cmp(&a.is_warm(ceiling)).then(b.demand.total_cmp(&a.demand));
        (0..self.cells.len()).min_by(|&a, &b| worse_first(&self.cells[a], &self.cells[b])).unwrap_or(0)
    }

    pub fn worst_in_words(&self, traffic: &Traffic, run: &RunResult) -> Option<String> {
        let (cell, series) = (self.cells[self.worst(traffic.ceiling())], &traffic.resource.series);
        let (row, step) = cell.source.map(|(row, step)| (&series.rows[row], step))?;
        let key = traffic.direction.series(row).hottest_key.get(step).filter(|key| !key.is_empty());
        let stands_out = traffic.hot_keys().iter().any(|it| it.peak_units_per_s >= LEAST_SHARE_TO_NAME * cell.demand);
        let key = key.filter(|_| cell.is_warm(traffic.ceiling()) && stands_out);
        Some(format!(
            "Worst cell: {} at {}, asked for {} {}, {} of its ceiling.{}",
            row_name(row, &partition_labels(traffic.resource)),
            run.moment(step as f64 * series.step_s as f64),
            number(cell.demand.ceil()),
            traffic.direction.unit(),
            utilisation(cell.demand / traffic.ceiling()),
            key.map_or(String::new(), |key| format!(" Its hottest key is `{}`.", short_key(key))),
        ))
    }

    /// What the page's script needs to describe a cell, as JSON.
    pub fn hover(&self, traffic: &Traffic, run: &RunResult) -> String {
        let labels = partition_labels(traffic.resource);
        let mut texts = IndexSet::from([String::new()]);
        let describe = |cell: &Cell| {
            let Some((row, step)) = cell.source else { return [0; 4] };
            let row = &traffic.resource.series.rows[row];
            let key = traffic
                .direction
                .series(row)
                .hottest_key
                .get(step)
                .map_or(String::new(), |key| printable(&short_key(key)));
            let [name, key] = [capitalised(&row_name(row, &labels)), key].map(|text| texts.insert_full(text).0 as u64);
            [name, cell.demand.ceil() as u64, cell.refusals, key]
        };
        let cells: Vec<[u64; 4]> = self.cells.iter().map(describe).collect();
        let hover = serde_json::json!({
            "xs": self.xs,
            "ys": self.ys,
            "column_s": self.column_s,
            "elapsed_s": self.elapsed_s,
            "start_s": run.real_start().map(|start| start.as_second()),
            "ceiling": traffic.ceiling(),
            "direction": traffic.direction.name(),
            // Partitions' names and keys, each given once.
            "texts": texts,
            // Band by band: the partition's place in `texts`, the demand, the refusals and the key's place in `texts`.
            "cells": cells,
            // The place in `cells` where the keyboard starts.
            "worst": self.worst(traffic.ceiling()),
        });
        hover.to_string()
    }
}

fn row_name(row: &SeriesRow, labels: &[String]) -> String {
    match [row.first_partition, row.last_partition].map(|position| labels.get(position).map_or("?", String::as_str)) {
        [first, last] if first == last => format!("partition {first}"),
        [first, last] => format!("the busiest of partitions {first} to {last}"),
    }
}
