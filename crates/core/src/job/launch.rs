//! Comparing two launches option by option. What the user's own options say is the work; how it runs is not.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use serde_json::Value;

use crate::text::clip;

// Each SDK spells an option in its own way, so these names are in lower case and without underscores.

/// Filled in anew at each launch by an SDK, a template or a launcher, so a difference means nothing.
const GENERATED: &str = "jobname jobid templocation gcptemplocation staginglocation templatelocation pipelineurl \
    pipelineprotohash filestostage optionsid dataflowjobfile pipelineoptionsfile \
    sdkharnesslogleveloverrides beamplugins useragent requirementsfile requirementscache setupfile extrapackages \
    workerbinary modelpipelineurl workerurl hookorder hooks";

/// The options of Beam and its Dataflow runner, for SDKs that don't say which class declares an option.
const RUNNERS: &str = "allownondeterministickeycoders allowunsafetriggers apirooturl async autoscalingalgorithm \
    autouniquelabels beamservices bigqueryendpoint bigqueryquotaprojectid cloudbuildmachinetype createfromsnapshot \
    dataflowcontainerbaserepository dataflowendpoint dataflowkmskey dataflowserviceoptions defaultsdkharnessloglevel \
    desirednumunboundedsourcesplits disablebeartype diskprovisionediops diskprovisionedthroughputmibps disksizegb \
    disktype dockerregistrypushurl dryrun elementprocessingtimeoutminutes enableartifactcaching \
    enablebucketreadmetriccounter enablebucketwritemetriccounter enablegcsioblobgeneration enablehotkeylogging \
    enablestreamingengine executeasync excludeinferdataclassfieldtype experiments flexrsgoal \
    forcecloudpickledeterministiccoders gbek gcpoauthscopes gcscustomauditentries gcsreadbuffersizebytes \
    gcswritebuffersizebytes impersonateserviceaccount jarcachedir labels machinetype mavenrepositoryurl \
    maxcachememoryusagemb maxnumworkers mincpuplatform network noauth nogcsiothrottlingcounter nousepublicips \
    numberofworkerharnessthreads numworkers performanceruntimetypecheck picklelibrary pipelinetypecheck \
    prebuildsdkcontainerbaseimage prebuildsdkcontainerengine profilecpu profilelocation profilememory \
    profilesamplerate project region requirementscacheonlysources resourcehints runner runtimetypecheck \
    savemainsession sdkcontainerimage sdkharnesscontainerimageoverrides sdklocation sdkworkerparallelism \
    serviceaccount serviceaccountemail streaming subnetwork transformnamemapping typecheckadditional \
    typecheckstrictness update updatecompatibilityversion usepublicips usetransformservice waituntilfinishduration \
    workerdisktype workerharnesscontainerimage workermachinetype workerregion workerzone zone environmentconfig \
    environmentoptions environmenttype environmentcachemillis artifactport awsdisablessl directembeddockerpython \
    directnumworkers directrunnerbundlerepeat directrunningmode directtestsplits expansionport flinkmaster \
    flinksubmituberjar flinkversion hdfsfullurls jobport jobserverjavalauncher jobserverjvmproperties jobservertimeout \
    maxparallelism nowaituntilfinish prismlogkind prismloglevel profilepostprocessintervalsec profilerstopaftercrash \
    profilerstopaftersec profileuploadintervalsec s3disablessl sparkmasterurl sparksubmituberjar sparkversion";

/// A hash of each option's value, by its name.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct LaunchOptions {
    work: BTreeMap<Box<str>, u64>,
    how_it_runs: BTreeMap<Box<str>, u64>,
}

/// With the names of the options that differ.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Comparison {
    SameWork(Vec<String>),
    OtherWork(Vec<String>),
}

impl LaunchOptions {
    /// `is_beams` says that Beam itself declares the option, where the SDK tells.
    pub(crate) fn add(&mut self, name: &str, value: &Value, is_beams: bool) {
        let plain_name = name.replace(['_', '-'], "").to_ascii_lowercase();
        let is_among = |names: &str| names.split(' ').any(|known| known == plain_name);
        if value.is_null() || is_among(GENERATED) {
            return;
        }
        // Beam declares the name of the main class, but another program does other work.
        let is_runners = (is_beams && plain_name != "appname") || is_among(RUNNERS);
        let options = if is_runners {
            &mut self.how_it_runs
        } else {
            &mut self.work
        };
        options.insert(clip(name, 60).into(), hash(value));
    }

    pub(crate) fn compare(&self, other: &Self) -> Comparison {
        match differing(&self.work, &other.work) {
            names if names.is_empty() => {
                Comparison::SameWork(differing(&self.how_it_runs, &other.how_it_runs))
            }
            names => Comparison::OtherWork(names),
        }
    }
}

fn hash(value: &Value) -> u64 {
    let parts = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    // Lists such as the experiments are built from sets, whose order changes.
    let parts: BTreeSet<String> = parts.iter().map(Value::to_string).collect();
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

fn differing(ours: &BTreeMap<Box<str>, u64>, theirs: &BTreeMap<Box<str>, u64>) -> Vec<String> {
    let names: BTreeSet<&Box<str>> = ours.keys().chain(theirs.keys()).collect();
    let differing = names
        .into_iter()
        .filter(|name| ours.get(*name) != theirs.get(*name));
    differing.map(|name| name.to_string()).collect()
}
