"""winnow-lab: runs studies of Java virtual machines and reports on them.

A study file becomes a Study (study_file), then a Plan (planning), whose Runs are measured (measure) on this machine
(local) or on a cluster (slurm) and kept in a ResultFolder (folder). The terminal tables and the report read that.

Everything that slurm_task imports must need only the standard library, since it runs on compute nodes.
"""
