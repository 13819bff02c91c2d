"""A made-up history whose waits come from a real queue: first come, first served on 16 GPUs."""
import random
from collections import namedtuple

Job = namedtuple("Job", "id user partition gpus submit start end")
USERS = ("alice", "bob", "carol", "dave")


def busy_jobs(until, days, partitions):
    """About 70 jobs a day, in bursts, all over by `until`. Each person's runtimes are alike."""
    dice = random.Random(3)
    submit = last_start = until - days * 86400
    free_at, jobs = [submit] * 16, []
    while True:
        person, gpus = dice.randrange(len(USERS)), dice.choice((1, 2, 4, 8))
        submit += dice.randrange(7500) if dice.random() < 1 / 3 else 1
        free_at.sort()
        last_start = max(submit, last_start, free_at[gpus - 1])
        end = last_start + 1300 * (person + 1) + dice.randrange(200)
        if end >= until:
            return jobs
        free_at[:gpus] = [end] * gpus
        jobs.append(Job(len(jobs) + 1, USERS[person], dice.choice(partitions), gpus, submit,
                        last_start, end))


def as_sacct(jobs):
    return "".join(f"{job.id}|{job.user}|physics|{job.partition}|normal|COMPLETED|{job.submit}|"
                   f"{job.start}|{job.end}|{job.end - job.start}|"
                   f"cpu=1,gres/gpu={job.gpus},node=1|1|1|0:0\n" for job in jobs)


def as_swf(jobs):
    return "".join(f"{job.id} {job.submit} {job.start - job.submit} {job.end - job.start} "
                   f"{job.gpus} -1 -1 {job.gpus} 14400 -1 1 {USERS.index(job.user) + 1} 1 -1 1 "
                   "-1 -1 -1\n" for job in jobs)
