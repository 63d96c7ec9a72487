// Every output of a report. Each sees the report alone, and is written piece by piece.
#pragma once

#include <string>

#include "format/prometheus.hpp"
#include "model/report.hpp"

namespace pmad {

// Writes a table of 80 columns, with every fault and as many notes as fit a screen. `all` lists every note,
// and also every cable unless the report is an audit.
void write_sweep_table(const Report& report, bool all, const TextSink& sink);
// One line for each node that was not read in full, or that discovery could not look beyond. The nodes of a
// large outage share one.
void write_unread(const Report& report, const TextSink& sink);
// A row for each cable that has a finding, or with `all` for every cable.
void write_sweep_csv(const Report& report, bool all, const TextSink& sink);
// One line.
void write_sweep_json(const Report& report, const TextSink& sink);
void write_sweep_metrics(const Report& report, const TextSink& sink);

// These are of an audit. The JSON is one line.
void write_audit_json(const Report& report, const TextSink& sink);
void write_audit_metrics(const Report& report, const TextSink& sink);

// `all` lists every note.
void write_explain_text(const Report& report, bool all, const TextSink& sink);
// One line. `job` may be empty.
void write_explain_json(const Report& report, const std::string& job, const TextSink& sink);

// These are of a report of faults.
void write_faults_text(const Report& report, bool all, const TextSink& sink);
// One line.
void write_faults_json(const Report& report, const TextSink& sink);
void write_faults_csv(const Report& report, const TextSink& sink);
// Lines of "drain HOSTS REASON" and "resume HOSTS REASON". Returns the hosts whose names Slurm could misread.
std::vector<std::string> write_hosts_to_drain(const Report& report, const TextSink& sink);

void write_comments_text(const Comments& comments, Zone zone, const TextSink& sink);
// One line.
void write_comments_json(const Comments& comments, const TextSink& sink);

void write_route_text(const Report& report, const TextSink& sink);
void write_route_json(const Report& report, const TextSink& sink);

void write_cable_text(const Report& report, const TextSink& sink);
void write_cable_json(const Report& report, const TextSink& sink);

}  // namespace pmad
