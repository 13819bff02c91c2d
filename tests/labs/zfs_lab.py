"""A stand-in for `zfs list -Hp` behind the real sshd, since ZFS needs a kernel module."""
TIB = 2**40

# Name, used and available, in TiB. Free space is shared, but for the quota on tank/projects/ada.
DATASETS = [("tank", 60, 40), ("tank/projects", 50, 40), ("tank/projects/ada", 20, 5),
            ("tank/scratch", 10, 40)]


def install_zfs(sshd, script=None):
    rows = "".join(f"{name}\t{used * TIB}\t{free * TIB}\n" for name, used, free in DATASETS)
    listing = ('case "$*" in "list -Hp -o name,used,available "*) ;; *) exit 2 ;; esac\n'
               f"printf '{rows}'")
    (sshd.bin / "zfs").write_text(f"#!/bin/sh\n{script or listing}\n")
    (sshd.bin / "zfs").chmod(0o755)


def connect_storage(cluster, sshd, **changes):
    install_zfs(sshd)
    cluster.configure("cluster", filesystems=[
        {"name": name, "display": display, "host": "127.0.0.1", "dataset": dataset}
        for name, display, dataset in [("fs-projects", "Projects", "tank/projects"),
                                       ("fs-inner", "Archive", "tank/projects/ada"),
                                       ("fs-scratch", "Scratch", "tank/scratch")]])
    cluster.configure(sources={"storage": {
        "enabled": True, "ssh_user": sshd.user, "ssh_port": sshd.port,
        "ssh_key_file": str(sshd.key), "known_hosts_file": str(sshd.known_hosts), **changes}})
