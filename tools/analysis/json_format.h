/* SPDX-License-Identifier: GPL-2.0 */
/* output/ writes this version of the JSON format, and side_json.c reads it back. */
#ifndef ANALYSIS_JSON_FORMAT_H
#define ANALYSIS_JSON_FORMAT_H

#define JSON_FORMAT	1

#endif
